"""Scripts that cannot start, files that were not meant to ship, and requirements that are too loose."""

import subprocess

import pytest

from support.compilers import extension, leaf, program, rpath
from support.program import check
from support.releases import gate
from support.tools import output, published, table
from support.wheels import PURE, TAG, pack, pure_wheel, write_wheel

SCRIPT = "demo-1.0.data/scripts/demo"


def starts(wheel, venv, command):
    output("pip", "--python", venv / "bin/python", "install", "--no-index", wheel)
    try:
        return subprocess.run([next(venv.glob(command))], capture_output=True).returncode == 0
    except OSError:
        return False


def severities(wheel):
    return [each["severity"] for each in check(wheel).findings("script-broken")]


@pytest.mark.slow
@pytest.mark.parametrize(
    ("line", "mode", "severity"),
    [
        ("#!python", 0o755, None),
        ("#!python\r", 0o755, None),
        ("#!/bin/sh", 0o755, None),
        ("#! /usr/bin/env python3", 0o755, None),
        ("#!/build/venv/bin/python3", 0o755, "error"),
        ("#!/usr/bin/env /build/venv/bin/python3", 0o755, "error"),
        ("#!C:\\Python312\\python.exe", 0o755, "error"),
        ("#!/bin/sh\r", 0o755, "error"),
        ("#!sh", 0o755, "error"),
        ("#!python", 0o644, "warning"),
    ],
)
def test_a_script_starts_unless_there_is_a_finding(tmp_path, venv, line, mode, severity):
    wheel = pure_wheel(tmp_path, {SCRIPT: f"{line}\n".encode()}, modes={SCRIPT: mode})
    assert severities(wheel) == ([severity] if severity else [])
    assert starts(wheel, venv, "bin/demo") == (severity is None)


def test_lines_that_matter_less(tmp_path):
    def wheel(member, line, tag=PURE):
        return write_wheel(tmp_path, {member: line}, tag, modes={member: 0o755})

    assert severities(wheel(SCRIPT, b"#!/usr/bin/python3\n")) == ["warning"]
    assert severities(wheel(SCRIPT, b"#!/usr/libexec/platform-python\n")) == ["warning"]
    assert severities(wheel(SCRIPT, b"#!/usr/src/app/venv/bin/python\n")) == ["error"]
    assert severities(wheel("demo/tool.py", b"#!/build/venv/bin/python3\n")) == []
    assert severities(wheel(SCRIPT, b"#!/bin/sh\r\n", "py3-none-win_amd64")) == []


@pytest.mark.parametrize(
    ("member", "code", "mode", "expected"),
    [
        ("demo/bin/tool", "", 0o755, []),
        ("demo/bin/tool", "", 0o644, ["warning"]),
        ("demo/tool", "run(here / 'tool')", 0o644, ["warning"]),
        ("demo/bin/tool", "os.chmod(path, 0o755)", 0o644, ["note"]),
        ("demo/bin/tool", "'It needs chmod +x.'\nrun()  # after chmod", 0o644, ["warning"]),
        ("demo/samples/tool", "", 0o644, ["note"]),
    ],
)
def test_a_program_without_its_execute_bit(site, member, code, mode, expected):
    program(site / member, "int main(void) { return 0; }")
    (site / "demo/__init__.py").write_text(code)
    assert severities(pack(site, modes={member: mode})) == expected


@pytest.mark.parametrize(
    ("module", "package", "requirement", "is_broken"),
    [
        ("src.demo", "demo", "click", True),
        ("Demo", "demo", "click", True),
        ("demo", "other", "click", True),
        ("runner", "demo", "", True),
        ("runner", "demo", "click", False),
        ("demo", "other", "demo-core", False),
        ("runner.demo", "demo", "runner", False),
        ("http.server", "demo", "", False),
    ],
)
def test_a_command_whose_package_is_absent(tmp_path, module, package, requirement, is_broken):
    files = {
        f"{package}/__init__.py": b"",
        "demo-1.0.dist-info/entry_points.txt": f"[console_scripts]\ngo = {module}:main\n".encode(),
    }
    wheel = pure_wheel(tmp_path, files, metadata=requirement and f"Requires-Dist: {requirement}\n")
    assert gate(wheel).warnings == ({"script-broken"} if is_broken else set())


def test_a_pth_file_may_bring_a_commands_package(tmp_path):
    files = {
        "inner/runner.py": b"",
        "demo-1.0.dist-info/entry_points.txt": b"[console_scripts]\ngo = runner:main\n",
    }
    assert gate(pure_wheel(tmp_path, files)).warnings == {"script-broken"}
    assert gate(pure_wheel(tmp_path, files | {"demo.pth": b"inner\n"})).clean


@pytest.mark.slow
@pytest.mark.parametrize("row", table("gate"), ids=lambda row: row["file"])
def test_published_scripts(row):
    assert check(published(row["file"])).errors == ({"script-broken"} if row["verdict"] == "fail" else set())


@pytest.mark.parametrize(
    ("members", "tag", "strays"),
    [
        ("tests/__init__.py tests/a.py", PURE, ["tests/"]),
        ("build/lib/demo/a.py demo-1.0.data/purelib/src/a.py", PURE, ["build/", "src/"]),
        ("setup.py README.md demo.egg-info/PKG-INFO", PURE, ["README.md", "demo.egg-info/", "setup.py"]),
        ("__init__.py", PURE, ["__init__.py"]),
        ("demo/__pycache__/a.cpython-312.pyc", TAG, ["demo/__pycache__/a.cpython-312.pyc"]),
        ("demo/a.py demo/a.pyc", TAG, ["demo/a.pyc"]),
        ("demo/a.pyc", PURE, ["demo/a.pyc"]),
        ("demo/Util.py demo/util.py", PURE, ["demo/util.py"]),
        ("demo/É.txt demo/é.txt demo/ΟΣ demo/ος", PURE, ["demo/é.txt", "demo/ος"]),
        ("demo/ẞ.txt demo/ß.txt", PURE, ["demo/ß.txt"]),
        ("demo/É.txt demo/e.txt demo/ß.txt demo/ss.txt demo/İ.txt demo/i.txt demo/ı.txt", PURE, []),  # noqa: RUF001
        ("demo/a.pyc", TAG, []),
        ("demo/tests/__init__.py demo-1.0.data/data/docs/a demo/README.md six.py", PURE, []),
    ],
)
def test_stray_files(tmp_path, members, tag, strays):
    wheel = write_wheel(tmp_path, dict.fromkeys(members.split(), b""), tag)
    assert [each["member"] for each in gate(wheel).findings("stray-file")] == strays
    assert check(wheel).clean


def test_a_project_may_have_a_common_name(tmp_path):
    assert gate(pure_wheel(tmp_path, {"build/__init__.py": b""}, name="build")).clean


def test_a_wheel_that_installs_nothing(tmp_path):
    assert gate(write_wheel(tmp_path, {}, PURE)).warnings == {"wheel-empty"}
    assert gate(write_wheel(tmp_path, {}, PURE, metadata="Requires-Dist: other\n")).clean


@pytest.mark.parametrize("with_peer", [False, True])
@pytest.mark.parametrize(
    ("symbol", "bounds", "is_loose"),
    [
        ("_ZN4peer5parseEPKc", ">=1.0", True),
        ("_ZN4peer5parseEPKc", "!=0.9", True),
        ("_ZN4peer5parseEPKc", "==1.*", False),
        ("_ZN4peer5parseEPKc", "~=1.0", False),
        ("_ZN4peer5parseEPKc", ">=1\nRequires-Dist: peer<2", False),
        ("peer_parse", ">=1.0", False),
    ],
)
def test_cxx_symbols_from_a_requirement(tmp_path, site, symbol, bounds, is_loose, with_peer):
    peer = leaf(tmp_path / "peer/peer/lib/libpeer.so", name=symbol)
    extension(site, peer, rpath("$ORIGIN/../peer/lib"), calls=symbol)
    wheel = pack(site, metadata=f"Requires-Dist: peer{bounds}\n")
    options = ["--with", pack(tmp_path / "peer", name="peer")] if with_peer else []
    found = [each["details"]["symbols"] for each in gate(wheel, *options).findings("requirement-loose")]
    assert found == ([["peer::parse(char const*)"]] if is_loose else [])
    assert check(wheel, *options).clean


@pytest.mark.parametrize(("bound", "warnings"), [("==1.0", set()), (">=1.0", {"requirement-loose"})])
def test_several_requirements_that_fill_one_folder(tmp_path, site, bound, warnings):
    symbol = "_ZN4peer5parseEPKc"
    extension(
        site, leaf(tmp_path / "libother.so", name=symbol), rpath("$ORIGIN/../bundle.prefix"), calls=symbol
    )
    wheel = pack(site, metadata=f"Requires-Dist: bundle\nRequires-Dist: bundle-peer{bound}\n")
    assert gate(wheel).warnings == warnings


def test_cxx_symbols_of_the_wheels_own_library_are_not_the_requirements(tmp_path, site):
    own = leaf(site / "demo/libown.so", name="_ZN3own5parseEv")
    extension(
        site, own, leaf(tmp_path / "libpeer.so"), rpath("$ORIGIN:$ORIGIN/../peer"), calls="_ZN3own5parseEv"
    )
    assert gate(pack(site, metadata="Requires-Dist: peer\n")).clean
