"""What a report tells whoever installs: what to do, and no more than is needed."""

import re
import shutil

import pytest

from support.compilers import extension, jaxlib_fault, leaf, library, rpath
from support.program import check, run, usage_error
from support.stacks import native_project, project
from support.tools import sysroot
from support.wheels import pack, write_wheel


@pytest.fixture(scope="module")
def house(tmp_path_factory):
    folder = tmp_path_factory.mktemp("advice")
    needs = {"trees": ["libgomp.so.1"], "mesh": ["libgomp.so.1", "libGLU.so.1"], "ranks": ["libmpi.so.40"]}
    for name, libraries in needs.items():
        native_project(
            folder / "house", name, lambda _, each=libraries: ["", *(leaf(folder / one) for one in each)]
        )
    guarded = "try:\n    from . import _ext\nexcept ImportError:\n    pass"
    native_project(folder / "house", "spare", lambda _: ["", leaf(folder / "libtiff.so.6")], code=guarded)
    return folder / "house"


RPM = "install 'libGLU.so.1()(64bit)' 'libgomp.so.1()(64bit)'"


@pytest.mark.parametrize(
    ("target", "command"),
    [
        ("debian-12", "apt-get install libglu1-mesa libgomp1"),
        ("ubuntu-24.04", "apt-get install libglu1-mesa libgomp1"),
        ("rocky-8.10", f"dnf {RPM}"),
        ("centos-7", f"yum {RPM}"),
        ("sles-15-sp5", f"zypper {RPM}"),
        ("slackware-15.0", None),
    ],
)
def test_the_to_do_list_of_a_named_target(house, target, command):
    [to_do] = check(house, f"--target={target}").document["to_do"]
    assert (to_do["target"], to_do["command"]) == (target, command)
    assert {each["library"]: each["mends"] for each in to_do["libraries"] if not each["optional"]} == {
        "libgomp.so.1": ["mesh", "trees"],
        "libGLU.so.1": ["mesh"],
        "libmpi.so.40": ["ranks"],
    }
    assert command is None or f"\n  {command}\n" in run("check", house, f"--target={target}").stdout


@pytest.mark.slow
def test_a_machine_tells_its_package_manager_and_so_does_its_profile(tmp_path, house):
    root = shutil.copytree(
        sysroot("2.34"),
        tmp_path / "root",
        symlinks=True,
        ignore=shutil.ignore_patterns("include", "share", "*.a", "locale", "gconv"),
    )
    assert check(house, "--target", root).document["to_do"][0]["command"] is None
    (root / "etc").mkdir(exist_ok=True)
    (root / "etc/os-release").write_text(
        'NAME="Site Linux"\nID=site\nID_LIKE="rhel fedora"\nVERSION_ID="9.4"\n'
    )
    run("host", "--root", root, "-o", tmp_path / "profile.json")
    for target in [root, tmp_path / "profile.json"]:
        document = check(house, "--target", target).document
        assert (document["targets"][0]["system"], document["to_do"][0]["command"]) == (
            "Site Linux 9.4",
            f"dnf {RPM}",
        )


def test_a_target_that_knows_less_does_not_look_greener(house):
    done = run("check", house, "--target=rhel-9")
    cells = dict(re.findall(r"^(\w+)-1\.0-\S+ +(.*)$", done.stdout, re.MULTILINE))
    assert {name: cell.split(":")[0] for name, cell in cells.items()} == {
        "mesh": "unknown",
        "ranks": "unknown",
        "spare": "ok",
        "trees": "unknown",
    }
    assert (done.returncode, "1 passed, 3 unknown" in done.stdout) == (0, True)


def test_builds_for_each_mpi_are_unknown_together(site, tmp_path):
    for mpi, name in [("mpich", "libmpi.so.12"), ("openmpi", "libmpi.so.40")]:
        library(
            site / f"demo/_ext.{mpi}.cpython-312-x86_64-linux-gnu.so",
            "int PyInit__ext(void) { return 0; }",
            leaf(tmp_path / name),
        )
    assert "libmpi.so.12 or libmpi.so.40: may be absent" in run("check", pack(site), "--target=rhel-9").stdout


def test_an_import_that_another_wheels_library_stops(tmp_path):
    house = tmp_path / "house"
    sound = library(tmp_path / "libsound.so.1", "", leaf(tmp_path / "libpulse.so.0"))
    write_wheel(house, {"kit/libsound.so.1": sound.read_bytes()}, name="kit")
    native_project(
        house, "app", lambda _: ["", sound, rpath("$ORIGIN/../kit")], metadata="Requires-Dist: kit\n"
    )
    [chore] = check("--stack", house, "--target=debian-12").document["to_do"][0]["libraries"]
    assert (chore["package"], chore["mends"]) == ("libpulse0", ["app"])


def test_a_fallback_that_one_target_takes_does_not_fail_the_other(site):
    jaxlib_fault(site)
    (site / "demo/__init__.py").write_text(
        "try:\n    from . import _ext\nexcept ImportError:\n    from . import slow\n"
    )
    (site / "demo/slow.py").write_text("import demo._absent")
    audit = check(pack(site), "--target=centos-7", "--target=debian-13")
    assert audit["targets"] == {"centos-7": "fail", "debian-13": "pass"}


def test_with_a_target_help_is_for_whoever_installs(site):
    jaxlib_fault(site)
    library(site / "demo/_stack.so", "int PyInit__stack(void) { return 0; }", "-Wl,-z,execstack")
    wheel = pack(site)
    for_builders = re.compile(r"-Wl,|-march|build in|relink|link with")
    assert for_builders.search(" ".join(each["help"] for each in check(wheel)["findings"]))
    audit = check(wheel, "--target=centos-7", "--target=debian-13")
    assert {"symbol-version", "executable-stack"} <= audit.errors
    assert [each["help"] for each in audit["findings"] if for_builders.search(each["help"])] == []
    assert for_builders.search(audit.finding("executable-stack")["details"]["maintainer_help"])


def test_one_cause_is_told_and_counted_once(tmp_path):
    for number in range(3):
        project(tmp_path, f"app{number}", "1.0", f"numpy>={number}", code="import numpy")
    for number in range(6):
        project(tmp_path, f"sound{number}")
    text = run("check", "--stack", tmp_path).stdout
    assert all(f"app{number}-1.0-py3" in text for number in range(3))
    assert (text.count("error["), "6 other wheels: ok\n" in text) == (1, True)
    assert text.endswith("9 wheels checked: 3 failed (1 error)\n")
    assert check("--stack", tmp_path).document["summary"]["errors"] == 3
    verbose = run("check", "--stack", tmp_path, "-v").stdout
    assert (verbose.count("error["), verbose.count(": ok\n"), "(3 errors)" in verbose) == (3, 6, True)


def test_damage_is_told_for_each_file(tmp_path):
    for name in ["one", "two"]:
        wheel = project(tmp_path, name)
        wheel.write_bytes(wheel.read_bytes()[:200])
    assert run("check", tmp_path).stdout.count("error[archive-corrupt]") == 2


def test_a_folder_says_how_many_files_were_read(site):
    extension(site)
    (site / "notes.txt").write_text("")
    assert run("check", site).stdout == f"{site}: ok (2 files read, 1 binary among them)\n"


@pytest.mark.parametrize(
    ("name", "glibc"),
    [
        ("rocky-8.10", "2.28"),
        ("rhel-9.4", "2.34"),
        ("sles-15.5", "2.31"),
        ("sles-15-sp5", "2.31"),
        ("SLES 15 SP6", "2.38"),
        ("centos-7.9.2009", "2.17"),
        ("ubuntu:22.04.3", "2.35"),
        ("debian-12.5/aarch64", "2.36"),
        ("sles-16", "2.40"),
        ("rhel-8.x", "2.28"),
    ],
)
def test_targets_as_people_name_them(sound_wheel, name, glibc):
    [target] = check(sound_wheel, "--target", name).document["targets"]
    assert (target["name"], target["libc_version"]) == (name, glibc)


@pytest.mark.parametrize(
    ("name", "suggested"),
    [
        ("rhel-6", None),
        ("rocky-7.9", None),
        ("debian-14", None),
        ("sles-12-sp5", None),
        ("ubuntu-16.04", None),
        ("roky-9.4", "rocky-9"),
        ("sles15sp5", "sles-15.5"),
        ("sles-15.4", "sles-15.5 or sles-15.6"),
    ],
)
def test_a_suggestion_never_changes_the_major_version(sound_wheel, name, suggested):
    said = re.search(r"did you mean (.*)\?", usage_error("check", sound_wheel, "--target", name))
    assert (said and said[1]) == suggested
