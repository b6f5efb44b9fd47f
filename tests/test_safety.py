"""No command destroys a file, and what was not read never passes."""

import json
import os
import resource
import shutil
import subprocess
import zipfile
from pathlib import Path

import pytest

from support.compilers import extension, leaf, rpath
from support.program import PROGRAM, SANITIZED, check, environment, run, usage_error
from support.wheels import files_in, pack, pure_wheel, unpack, write_wheel

OLD, NEW = "demo-1.0-py3-none-any.whl", "demo-2.0-py3-none-any.whl"


@pytest.fixture
def workshop(tmp_path, site):
    """A folder with one input of each kind."""
    pure_wheel(tmp_path)
    pure_wheel(tmp_path, version="2.0")
    shutil.copy(Path(__file__).with_name("samples") / "profile-1.json", tmp_path / "profile.json")
    shutil.copy(Path(__file__).with_name("samples") / "results-1.json", tmp_path / "saved.json")
    (tmp_path / "list.txt").write_text(OLD)
    (tmp_path / "settings.toml").write_text("strict = true")
    (tmp_path / "alias").symlink_to("profile.json")
    extension(site)
    return tmp_path


@pytest.mark.parametrize(
    ("victim", "command"),
    [
        (OLD, ["check", OLD]),
        (NEW, ["check", OLD, NEW, "--shard=0/2"]),
        (NEW, ["check", OLD, "--with", NEW]),
        ("profile.json", ["check", OLD, "--target", "profile.json"]),
        ("alias", ["show", OLD, "--target", "profile.json"]),
        ("list.txt", ["check", "--files-from", "list.txt"]),
        ("settings.toml", ["check", OLD, "--config", "settings.toml"]),
        ("site/demo/_ext.so", ["check", "site"]),
        (OLD, ["diff", OLD, NEW]),
        ("saved.json", ["report", "saved.json"]),
    ],
)
def test_a_report_never_replaces_an_input(workshop, victim, command):
    before = files_in(workshop)
    assert "is an input" in usage_error(*command, "-o", victim, cwd=workshop)
    assert files_in(workshop) == before


def test_a_profile_never_replaces_what_its_python_reads(venv):
    [packages] = venv.glob("lib/*/site-packages")
    (packages / "_manylinux.py").touch()
    for victim in [venv / "pyvenv.cfg", packages / "_manylinux.py"]:
        assert "is an input" in usage_error("host", "--python", venv / "bin/python", "-o", victim)


def test_a_report_replaces_an_earlier_one_but_no_wheel(workshop):
    for _ in range(2):
        assert run("check", "site", "-o", "site/report.txt", cwd=workshop).returncode == 0
    assert "is a wheel" in usage_error("check", "-o", OLD, NEW, cwd=workshop)
    assert zipfile.is_zipfile(workshop / OLD)


@pytest.mark.parametrize("name", ["/dev/stderr", "/dev/fd/1", "/proc/self/fd/2", "link", "of the parent"])
def test_a_descriptor_is_written_where_it_stands(tmp_path, sound_wheel, name):
    log = tmp_path / "log"
    log.write_text("earlier\n")
    (tmp_path / "link").symlink_to("/dev/stderr")
    with log.open("a") as stream:
        name = f"/proc/{os.getpid()}/fd/{stream.fileno()}" if name == "of the parent" else name
        run("check", sound_wheel, "-o", name, stdout=stream, stderr=stream, cwd=tmp_path)
        stream.write("later\n")
    assert log.read_text() == f"earlier\n{sound_wheel}: ok\nlater\n"


def test_closed_descriptors(tmp_path, sound_wheel):
    report = tmp_path / "report.json"
    run("check", sound_wheel, "absent.whl", "--format=json", "-o", report, preexec_fn=lambda: os.close(2))
    assert json.loads(report.read_text())["summary"]["unreadable"] == 1
    assert "cannot write standard output" in usage_error("check", sound_wheel, preexec_fn=lambda: os.close(1))
    assert "cannot write /dev/fd/77" in usage_error("check", sound_wheel, "-o", "/dev/fd/77")


def test_a_replaced_report_keeps_its_mode_and_its_links(tmp_path, sound_wheel):
    report, link = tmp_path / "report.txt", tmp_path / "latest"
    link.symlink_to(report.name)
    run("check", sound_wheel, "-o", link)
    report.chmod(0o640)
    run("check", sound_wheel, "-o", link)
    assert (link.is_symlink(), report.stat().st_mode & 0o777) == (True, 0o640)
    assert report.read_text().endswith(": ok\n")


@pytest.fixture
def user_and_core(site, tmp_path):
    core = leaf(tmp_path / "core-site/core/libcore.so")
    extension(site, core, calls="leaf")
    return pack(site, metadata="Requires-Dist: core\n"), core


def test_a_damaged_with_wheel_is_not_passed_over(user_and_core, tmp_path):
    user, core = user_and_core

    def sibling(content):
        return write_wheel(tmp_path, {"core/libcore.so": content}, name="core", method=zipfile.ZIP_STORED)

    whole = sibling(core.read_bytes())
    data = whole.read_bytes()
    assert check(user, "--with", whole).status == 0
    whole.write_bytes(data[:-30])
    assert "the archive is cut short" in usage_error("check", user, "--with", whole)
    whole.write_bytes(data.replace(b"\x7fELF", b"\x7fELG"))
    assert "core/libcore.so: the member is damaged" in usage_error("check", user, "--with", whole)
    whole.write_bytes(data.replace(b"Name: core", b"Name: c0re"))
    assert "its METADATA is missing or damaged" in usage_error("check", user, "--with", whole)
    assert "it is cut short" in usage_error("check", user, "--with", sibling(core.read_bytes()[:2000]))


def test_an_ambiguity_can_be_ignored_only_if_all_was_read(tmp_path):
    def status(wheel):
        return check(wheel, "--ignore=archive-ambiguous").status

    files = {"demo/__init__.py": b"", "demo/data": b"text"}
    wheel = write_wheel(tmp_path, files)
    sound = wheel.read_bytes()
    wheel.write_bytes(sound + b"stray")
    assert (check(wheel).errors, status(wheel)) == ({"archive-ambiguous"}, 0)
    for unread in [b"HTTP/1.1 200 OK\r\n\r\n" + sound, sound + sound]:
        wheel.write_bytes(unread)
        assert status(wheel) == 1
    packed = write_wheel(tmp_path, files, method=zipfile.ZIP_BZIP2)
    assert status(packed) == 1
    assert "cannot compare" in usage_error("diff", packed, packed)


def run_unprivileged(folder, *arguments):
    """Root may read anything, unless it gives up that right."""
    command = [PROGRAM, *arguments]
    if os.geteuid() == 0:
        drop = "-dac_override,-dac_read_search"
        command = ["setpriv", f"--inh-caps={drop}", f"--bounding-set={drop}", *command]
    return subprocess.run(command, capture_output=True, text=True, cwd=folder, env=environment())


@pytest.mark.parametrize("pattern", ["*/*.whl", f"*/{OLD}", "s*/", "."])
def test_a_folder_that_cannot_be_listed_fails_a_glob(tmp_path, pattern):
    pure_wheel(tmp_path / "open")
    pure_wheel(tmp_path / "shut")
    (tmp_path / "plain-file").touch()
    assert run_unprivileged(tmp_path, "check", pattern).returncode == 0
    (tmp_path / "shut").chmod(0)
    done = run_unprivileged(tmp_path, "check", pattern)
    (tmp_path / "shut").chmod(0o755)
    assert (done.returncode, "shut" in done.stderr, "Permission denied" in done.stderr) == (2, True, True)


def test_a_folder_that_cannot_be_listed_is_named(site, tmp_path):
    extension(site)
    installed = unpack(pack(site), tmp_path / "installed")
    (installed / "demo").chmod(0)
    host = run_unprivileged(tmp_path, "host", "--library-path", installed / "demo")
    audit = run_unprivileged(tmp_path, "check", installed)
    (installed / "demo").chmod(0o755)
    assert "demo: it cannot be listed" in host.stderr
    assert (audit.returncode, "gone or cannot be read" in audit.stdout) == (2, True)


def test_a_read_only_file_is_not_replaced(tmp_path, sound_wheel):
    (tmp_path / "kept.txt").write_text("kept")
    (tmp_path / "kept.txt").chmod(0o444)
    assert run_unprivileged(tmp_path, "check", sound_wheel, "-o", "kept.txt").returncode == 2
    assert (tmp_path / "kept.txt").read_text() == "kept"


def test_a_link_to_more_wheels_is_mentioned(tmp_path):
    pure_wheel(tmp_path / "dist")
    (tmp_path / "dist/more").symlink_to(pure_wheel(tmp_path / "elsewhere").parent)
    assert "dist/more: a link to another folder; passed over" in run("check", tmp_path / "dist").stderr


@pytest.mark.parametrize(("count", "rule"), [(99_998, "metadata-invalid"), (99_999, "limit-exceeded")])
@pytest.mark.release_only
def test_entry_points_are_read_to_the_end(tmp_path, count, rule):
    text = "[console_scripts]\n" + "".join(f"a{n} = m:f\n" for n in range(count)) + "../bad = m:f\n"
    assert check(
        pure_wheel(tmp_path, {"demo-1.0.dist-info/entry_points.txt": text.encode()}), "--upload"
    ).errors >= {rule}


@pytest.mark.parametrize(("entries", "errors"), [(4096, set()), (4097, {"limit-exceeded"})])
def test_the_limit_on_a_search_path_is_exact(site, entries, errors):
    extension(site, rpath(":".join(f"$ORIGIN/{number}" for number in range(entries))))
    assert check(pack(site)).errors == errors


def test_a_note_behind_a_long_one_is_read(site):
    source = """__attribute__((section(".note.demo"), aligned(4), used)) static const struct {
      int long_head[4]; char text[8192]; int head[3]; char name[4]; int words[4];
    } notes = {{4, 8192, 99}, {0}, {4, 16, 1}, "GNU", {0, 9, 0, 0}};"""
    extension(site, source=source)
    assert "asks for Linux 9.0.0" in check(pack(site)).finding("elf-unloadable")["message"]


@pytest.mark.parametrize(("count", "errors"), [(5000, set()), (100_001, {"limit-exceeded"})])
def test_library_names_among_strings_are_read_to_the_end(site, count, errors):
    module = extension(site, "-ldl", calls="dlopen")
    names = b"".join(b"lib%d.so\0" % number for number in range(count))
    module.write_bytes(module.read_bytes() + names + b"libcudnn.so.9\0")
    audit = check(pack(site), "--target=rhel-9")
    assert audit.errors == errors
    assert errors or audit.finding("dlopen-missing")["details"]["library"] == "libcudnn.so.9"


def doubling_name(depth, start="_Z1f"):
    text = "1AIiiE"
    for step in range(depth):
        high, low = divmod(depth + step, 36)
        text = f"1AI{text}S{high or ''}{'0123456789ABCDEFGHIJKLMNOPQRSTUVWXYZ'[low]}_E"
    return start + text


def test_a_name_that_would_explode_stays_mangled(site):
    def limit():
        resource.setrlimit(resource.RLIMIT_CPU, (20, 20))
        if not SANITIZED:
            resource.setrlimit(resource.RLIMIT_DATA, (200 << 20, 200 << 20))

    names = [doubling_name(1), doubling_name(22), doubling_name(60), doubling_name(60, "_Z1fDp")]
    extension(site, source="".join(f"void {name}(void); void *p{name} = {name};" for name in names))
    symbols = check(pack(site), "-j1", preexec_fn=limit).finding("symbol-undefined")["details"]["symbols"]
    assert set(symbols) == {"f(A<A<int, int>, A<int, int> >)", *names[1:]}


def test_a_name_with_many_references_is_still_demangled(site):
    name = "_Z1f1A" + "S_" * 40
    extension(site, calls=name)
    assert check(pack(site)).finding("symbol-undefined")["details"]["symbols"] == [
        f"f({', '.join('A' * 41)})"
    ]


def test_a_mistyped_profile_is_no_unknown_distribution(sound_wheel):
    assert "cluster.profile: no such profile" in usage_error("check", sound_wheel, "--target=cluster.profile")
    assert "did you mean ubuntu-22.04" in usage_error("check", sound_wheel, "--target=ubuntu-22.4")
