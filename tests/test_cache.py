"""--cache. Every run is also compared with one that has no cache."""

import os
import random
import re
import shutil
import time
from concurrent.futures import ThreadPoolExecutor
from email.utils import formatdate

import pytest

from support import program
from support.compilers import extension, jaxlib_fault, leaf
from support.indexes import RHEL_8
from support.program import run
from support.servers import sha256
from support.stacks import project
from support.tools import sysroot
from support.wheels import pack, pure_wheel, write_wheel


def settle():
    """A file that was changed in the last few milliseconds is not trusted by its times."""
    time.sleep(0.03)


def run_cached(cache, *arguments, **options):
    done = run("check", "-vv", "--cache", cache, *arguments, **options)
    return done, int(re.search(r"(\d+) of \d+ results? came from the cache", done.stderr)[1])


@pytest.fixture
def hits(tmp_path):
    """How many results come from the cache."""

    def count(*arguments, **options):
        settle()
        cached, found = run_cached(tmp_path / "cache", *arguments, **options)
        plain = run("check", "-vv", *arguments, **options)
        assert (cached.returncode, cached.stdout) == (plain.returncode, plain.stdout)
        return found

    return count


def entries(folder):
    return sorted(path for path in folder.rglob("*") if path.is_file())


def overwrite(path, content):
    """With the same inode, size and time of modification."""
    before = path.stat()
    assert len(content) == before.st_size
    path.write_bytes(content)
    os.utime(path, ns=(before.st_atime_ns, before.st_mtime_ns))


@pytest.mark.parametrize("form", ["text", "json", "sarif", "junit", "gitlab", "markdown", "html"])
def test_the_output_is_the_same(site, hits, sound_wheel, form):
    jaxlib_fault(site)
    wheel = pack(site)
    wheel.write_bytes(wheel.read_bytes().replace(b"demo/_ext.so", b"demo/_e\xff\x1b.so"))
    arguments = [
        f"--format={form}",
        "--target=rhel-9",
        "--target=rhel-8",
        "--plat=manylinux_2_28",
        wheel,
        sound_wheel,
    ]
    assert [hits(*arguments), hits(*arguments)] == [0, 2]


def test_content_and_name(tmp_path, hits, sound_wheel):
    wheel = tmp_path / sound_wheel.name
    shutil.copy(sound_wheel, wheel)
    assert [hits(wheel), hits(wheel), hits(sound_wheel)] == [0, 1, 1]
    content = bytearray(wheel.read_bytes())
    content[len(content) // 2] ^= 1
    overwrite(wheel, content)
    assert hits(wheel) == 0
    assert hits(shutil.copy(sound_wheel, tmp_path / sound_wheel.name.replace("2014", "1"))) == 0


@pytest.mark.slow
@pytest.mark.release_only
def test_an_unchanged_wheel_is_not_opened(tmp_path, site):
    extension(site, leaf(tmp_path / "libleaf.so"), calls="leaf")
    arguments = ["check", "--cache", tmp_path / "cache", pack(site), project(tmp_path, "other")]
    settle()
    first, second = (program.system_calls("openat", *arguments) for _ in range(2))
    assert (".whl" in first, ".whl" in second) == (True, False)


@pytest.mark.release_only
def test_each_option_that_bears_on_a_result(tmp_path, hits, sound_wheel):
    assert [hits(sound_wheel), hits(sound_wheel)] == [0, 1]
    changes = """--plat=manylinux_2_28 --target=rhel-8 --target=rhel-9 --stack --python-version=3.12
        --cpu=zen2 --cpu=host --gpu=A100 --driver=535.104.05 --exclude=libx* --fail-on=breakage --blame
        --upload --max-size=1 --format=json"""
    for change in [*changes.split(), f"--library-path={tmp_path}"]:
        assert [hits(sound_wheel, change), hits(sound_wheel, change)] == [0, 1], change


def test_options_of_the_verdict_need_no_new_audit(tmp_path, hits, false_wheel):
    run("check", "--format=json", "-o", tmp_path / "baseline.json", false_wheel)
    hits(false_wheel)
    for change in ["--strict", "--ignore=symbol-version", f"--baseline={tmp_path}/baseline.json", "-j1"]:
        assert hits(false_wheel, change) == 1


def test_the_program(tmp_path, monkeypatch, hits, sound_wheel):
    hits(sound_wheel)
    copy = tmp_path / "wheelaudit"
    shutil.copy(program.PROGRAM, copy)
    monkeypatch.setattr(program, "PROGRAM", copy)
    assert hits(sound_wheel) == 1
    with copy.open("ab") as file:
        file.write(b"another build")
    assert hits(sound_wheel) == 0


def test_siblings(tmp_path, site, hits):
    def supplier(version, symbol="leaf"):
        built = leaf(tmp_path / "libleaf.so", name=symbol)
        return write_wheel(
            tmp_path / "with", {"base/libleaf.so": built.read_bytes()}, name="base", version=version
        )

    extension(site, leaf(tmp_path / "libleaf.so"), "-Wl,-rpath,$ORIGIN/../base", calls="leaf")
    wheel = pack(site, metadata="Requires-Dist: base\n")
    assert [hits(wheel), hits(wheel)] == [0, 1]
    supplier("1.0")
    arguments = [wheel, "--with", tmp_path / "with"]
    assert [hits(*arguments), hits(*arguments)] == [0, 1]
    project(tmp_path / "with", "unrelated")
    assert hits(*arguments) == 1
    supplier("1.0", "loaf")
    assert [hits(*arguments), hits(*arguments)] == [0, 1]
    supplier("2.0")
    assert [hits(*arguments), hits(*arguments)] == [0, 1]
    project(tmp_path / "with", "plugin", "1.0", "demo")
    assert hits(*arguments) == 1
    rival = {"plugin/libleaf.so": (tmp_path / "libleaf.so").read_bytes()}
    write_wheel(tmp_path / "with", rival, name="rival", metadata="Requires-Dist: demo\n")
    assert hits(*arguments) == 0


def test_stacks(tmp_path, hits):
    house = tmp_path / "house"
    project(house, "user", "1.0", "base>=2", code="import base")
    project(house, "base", "1.0")
    assert [hits("--stack", house), hits("--stack", house)] == [0, 2]
    project(house, "base", "1.0", module="renamed")
    assert hits("--stack", house) == 0
    project(house, "base", "2.0")
    assert [hits("--stack", house), hits("--stack", house)] == [0, 2]


@pytest.mark.slow
def test_a_machine_and_its_profile(tmp_path, site, hits):
    root = tmp_path / "root"
    shutil.copytree(
        sysroot("2.28") / "lib64",
        root / "lib64",
        symlinks=True,
        ignore=shutil.ignore_patterns("*.a", "gconv"),
    )
    extension(site, leaf(tmp_path / "libleaf.so"), calls="leaf")
    wheels = [project(tmp_path, "first"), pack(site)]
    steps = [
        lambda: None,
        lambda: leaf(root / "lib64/libleaf.so"),
        lambda: overwrite(root / "lib64/libleaf.so", leaf(tmp_path / "libleaf.so", name="loaf").read_bytes()),
        lambda: (root / "lib64/libleaf.so").unlink(),
        lambda: (
            (root / "etc").mkdir() or (root / "etc/os-release").write_text("ID=fedora\nPRETTY_NAME=Fedora")
        ),
    ]
    for step in steps:
        step()
        assert hits("-j1", "--target", root, *wheels) < 2
        assert hits("-j1", "--target", root, *wheels) == 2
    for step in steps[:2]:
        step()
        run("host", "--root", root, "-o", tmp_path / "profile.json")
        assert [hits("--target", tmp_path / "profile.json", *wheels) for _ in range(2)] == [0, 2]


def test_the_library_path(tmp_path, site, hits):
    extension(site, leaf(tmp_path / "libleaf.so"), calls="leaf")
    arguments = [pack(site), *RHEL_8, "--library-path", tmp_path / "lib"]
    assert [hits(*arguments), hits(*arguments)] == [0, 1]
    leaf(tmp_path / "lib/libleaf.so")
    assert [hits(*arguments), hits(*arguments)] == [0, 1]
    on_host = [arguments[0], "--target=host"]
    assert [hits(*on_host), hits(*on_host), hits(*on_host, env={"LD_LIBRARY_PATH": tmp_path / "lib"})] == [
        0,
        1,
        0,
    ]


def test_a_description_that_python_checks_is_not_kept(tmp_path, hits):
    wheel = project(tmp_path, "a", metadata="\nA description\n")
    assert [hits("--upload", wheel, env={"PATH": ""}) for _ in range(2)] == [0, 0]


def test_remote_wheels(tmp_path, server, hits):
    wheel = pure_wheel(server.folder, {"demo/data": random.Random(0).randbytes(1 << 20)})
    url = f"{server.url(wheel)}#sha256={sha256(wheel)}"
    assert [hits(url), hits(url), hits(url[:-4] + "0000")] == [0, 1, 0]
    server.asked.clear()
    run_cached(tmp_path / "cache", url)
    assert [each.range for each in server.asked] == ["bytes=0-262143"]
    content = bytearray(wheel.read_bytes())
    content[len(content) // 2] ^= 1
    wheel.write_bytes(content)
    assert [hits(url), hits(url)] == [0, 0]
    content[len(content) // 2] ^= 1
    overwrite(wheel, content)
    assert [hits(url), hits(url)] == [0, 1]

    # Without an ETag only a date tells, and not one of this very second.
    server.has_etags = False
    assert [hits(url), hits(url)] == [0, 0]
    for age, expected in [(-5, [0, 0]), (100, [0, 1])]:
        headers = {"Last-Modified": formatdate(time.time() - age, usegmt=True)}
        server.fault = lambda request, headers=headers: request.answer(200, content, headers)
        assert [hits(url), hits(url)] == expected


def test_what_could_not_be_fetched_leaves_nothing(tmp_path, server, hits):
    for name in "ab":
        project(server.folder, name)
    (tmp_path / "pins.txt").write_text("a==1.0\nb==1.0")
    arguments = ["-r", tmp_path / "pins.txt", "-i", server.index, "--retries=0"]
    server.fault = lambda request: "/files/b" in request.name and request.answer(503)
    assert [hits(*arguments), hits(*arguments)] == [0, 0]
    server.fault = lambda request: False
    assert [hits(*arguments), hits(*arguments)] == [0, 2]


def test_a_damaged_entry_is_a_miss(tmp_path, hits, false_wheel):
    hits(false_wheel)
    result = max(entries(tmp_path / "cache"), key=lambda path: path.stat().st_size)
    whole, other = (
        result.read_bytes(),
        min(entries(tmp_path / "cache"), key=lambda path: path.stat().st_size).read_bytes(),
    )
    damaged = [
        b"",
        whole[:-1],
        whole + b"x",
        whole.replace(b"error", b"errar"),
        whole.replace(b"cache 1", b"cache 2"),
        bytes(len(whole)),
        other,
    ]
    for content in damaged:
        result.write_bytes(content)
        assert hits(false_wheel) == 0
        assert result.read_bytes() == whole


def test_tasks_share_a_cache(tmp_path):
    for number in range(24):
        project(tmp_path / "mirror", f"p{number}")
    settle()
    plain = run("check", "-vv", "--format=json", tmp_path / "mirror").stdout
    with ThreadPoolExecutor(6) as pool:
        runs = list(
            pool.map(lambda _: run_cached(tmp_path / "cache", "--format=json", tmp_path / "mirror"), range(6))
        )
    assert {done.stdout for done, _ in runs} == {plain}
    assert run_cached(tmp_path / "cache", "--format=json", tmp_path / "mirror")[1] == 24
    assert all(re.fullmatch("[0-9a-f]{64}", path.name) for path in entries(tmp_path / "cache"))


def test_the_size_is_bounded_and_what_is_used_stays(tmp_path, hits, sound_wheel):
    hits(sound_wheel)
    old = entries(tmp_path / "cache")
    (tmp_path / "cache/notes.txt").write_text("not the cache's")
    for number in range(12):
        for path in entries(tmp_path / "cache"):
            os.utime(path, (0, 10 if path in old else 20))
        assert hits("--cache-size=40k", sound_wheel, project(tmp_path, f"p{number}"), "-j1") == 1
        assert len(entries(tmp_path / "cache/wheelaudit-1")) <= 10
    assert (tmp_path / "cache/notes.txt").exists()


def test_a_cache_that_cannot_be_written(tmp_path, hits, sound_wheel):
    (tmp_path / "file").touch()
    done = run("check", "--cache", tmp_path / "file", sound_wheel)
    assert (done.returncode, done.stderr) == (2, f"wheelaudit: --cache {tmp_path}/file: Not a directory\n")
    (tmp_path / "wheelaudit-1").touch()
    done = run("check", "--cache", tmp_path, sound_wheel)
    assert (done.returncode, done.stderr) == (0, "wheelaudit: cannot write to the cache: Not a directory\n")


def test_a_comment_above_the_pins_changes_no_key(tmp_path):
    wheel = pure_wheel(tmp_path)
    arguments = ["check", "-vv", "--cache", tmp_path / "cache", "-r", tmp_path / "pins.txt"]
    for lines, (digest, found) in enumerate([(sha256(wheel), 0), (sha256(wheel), 1), ("00", 0), ("00", 0)]):
        (tmp_path / "pins.txt").write_text("# a note\n" * lines + f"{wheel} --hash=sha256:{digest}")
        done = run(*arguments)
        assert f"{found} of 1 result" in done.stderr
        assert (f"pins.txt:{lines + 1} has" in done.stdout) == (digest == "00")


def test_what_pip_makes_of_an_unlisted_project_is_not_remembered(tmp_path):
    wheel = project(tmp_path, "b", "1.0", "a<2")
    hashed = f"--hash=sha256:{sha256(wheel)}"
    for lines, constraints, status in [
        (f"{wheel}", "", 0),
        (f"{wheel}", "a==2.0", 1),
        (f"{wheel}", "a==1.0", 0),
        (f"--no-require-hashes\n{wheel} {hashed}", "", 0),
        (f"{wheel} {hashed}", "", 1),
        (f"{wheel} {hashed}", "a==1.0", 1),
        (f"{wheel} {hashed}", f"a==1.0 {hashed}", 0),
    ]:
        (tmp_path / "r.txt").write_text(f"-c c.txt\n{lines}")
        (tmp_path / "c.txt").write_text(constraints)
        assert program.check("-r", "r.txt", *RHEL_8, "--cache=cache", cwd=tmp_path).status == status
