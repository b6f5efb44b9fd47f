"""Entry points, requirements, tags and zip fields, with pip and uv as the judges."""

import struct
import subprocess
import sys

import pytest

from support.compilers import extension, library
from support.program import check, run
from support.tools import succeeds
from support.wheels import pack, pure_wheel, write_wheel

SCRIPTS = "[console_scripts]\n"
OUR_PYTHON = f"cp{sys.version_info.major}{sys.version_info.minor}"


def refusers(wheel, folder, python=sys.executable):
    commands = {
        "pip": [sys.executable, "-m", "pip", "--python", python, "install", "--no-index", "--no-compile"],
        "uv": ["uv", "pip", "install", "--offline", "--no-cache", "--python", python],
    }
    if python == sys.executable:
        del commands["pip"][3:5]  # it would start a second time
    return {
        name for name, command in commands.items() if not succeeds(*command, "--target", folder / name, wheel)
    }


def with_entry_points(folder, text):
    modules = {"demo/__init__.py": b"main = other = 1", "demo/cli.py": b"Tool = 1", "démo.py": b"m = 1"}
    return pure_wheel(folder, modules | {"demo-1.0.dist-info/entry_points.txt": text.encode()})


ENTRY_POINTS = [
    (SCRIPTS + "a = demo:main", None),
    (SCRIPTS + "# note\n  a = demo.cli:Tool.main [x-y, z]\r\n  é=démo:m\n[other]\na = demo", None),
    (SCRIPTS + "a = my-demo:main", "pip refuses"),
    (SCRIPTS + "a = demo : main", "pip refuses"),
    (SCRIPTS + "a = demo:main [x.y]", "pip refuses"),
    (SCRIPTS + "a = demo:main()", "uv refuses"),
    (SCRIPTS + "a = demo:", "pip and uv refuse"),
    (SCRIPTS + "a = demo:main\na = demo:other", "'a' twice"),
    (SCRIPTS + "a = demo:main\n" + SCRIPTS, "[console_scripts] twice"),
    (SCRIPTS + "../a = demo:main", "scripts folder"),
    (SCRIPTS + "python3.12 = demo:main", "uv refuses a script named"),
    (SCRIPTS + "; note\na = demo:main", "crashes pip"),
    ("[plugins]\nnothing", "not NAME = VALUE"),
    ("a = demo\n[plugins]", "before any group"),
    ("\ufeff" + SCRIPTS + "a = demo:main", "byte order mark"),
]


@pytest.mark.parametrize(("text", "cause"), ENTRY_POINTS)
def test_entry_points(tmp_path, text, cause):
    audit = check(with_entry_points(tmp_path, text), "--upload")
    assert audit.clean if cause is None else cause in audit.finding("metadata-invalid")["message"]
    assert audit.status == (cause is not None)


@pytest.mark.slow
@pytest.mark.release_only
@pytest.mark.parametrize(("text", "cause"), ENTRY_POINTS)
def test_installers_agree_on_entry_points(tmp_path, text, cause):
    assert bool(refusers(with_entry_points(tmp_path, text), tmp_path)) == (cause is not None)


def test_what_installs_today_but_is_no_entry_point(tmp_path):
    odd = check(with_entry_points(tmp_path, "[plugins]\na = some-text"))
    assert (odd.status, odd.warnings) == (0, {"metadata-invalid"})
    spaced = with_entry_points(tmp_path, SCRIPTS + "a b = demo:main")
    assert (check(spaced).clean, check(spaced, "--upload").errors) == (True, {"upload-refused"})


@pytest.mark.parametrize(
    ("line", "valid"),
    [
        ("foo[a,b] (>=1.0, <2) ; python_version >= '3.8' and extra == 'x'", True),
        ("foo==2.1+cu121; os.name == 'nt'", True),
        ("foo; python_version >= 3.8", False),
        ("foo; platform == 'linux'", False),
        ("foo; os_name ~= 'posix'", False),
        ("foo;", False),
        ("foo~=1", False),
        ("foo>=2.1+cu121", False),
        ("foo[a b]", False),
        ("foo (>=1.0", False),
        ("foo_", False),
        ("./foo", False),
    ],
)
def test_requirements(tmp_path, line, valid):
    audit = check(pure_wheel(tmp_path, metadata=f"Requires-Dist: {line}\n"))
    assert audit.clean if valid else f"'{line}' is not valid" in audit.finding("metadata-invalid")["message"]


@pytest.mark.slow
@pytest.mark.release_only
@pytest.mark.parametrize(
    ("requirement", "refuser"),
    [
        ("\n foo===1.0", None),
        ("foo\n >=1", "pip"),
        ("foo===bar", "uv"),
        ("foo ()", "uv"),
        (f"foo>={2**64 - 2}", None),
        (f"foo>={2**64 - 1}", "uv"),
    ],
)
def test_requirements_that_one_installer_refuses(tmp_path, requirement, refuser):
    wheel = pure_wheel(tmp_path, metadata=f"Requires-Dist: {requirement}; extra == 'x'\n")
    audit = check(wheel)
    assert refusers(wheel, tmp_path) == {refuser} - {None}
    assert f"{refuser} refuses" in audit.finding("metadata-invalid")["message"] if refuser else audit.clean


@pytest.mark.parametrize(
    ("specifier", "severity", "pypi_takes_it"),
    [
        (">=3.6, !=3.7.*,", None, True),
        (">=3.6.*", "warning", False),
        (">=3.6<4", "warning", False),
        (">=3.", "error", False),
        ("3.6", "error", False),
        ("UNKNOWN", "warning", False),
        ("unknown", "error", False),
        ("===foo", "error", True),
        (">=3.6,,<4", "error", True),
    ],
)
def test_the_form_of_requires_python(tmp_path, specifier, severity, pypi_takes_it):
    wheel = pure_wheel(tmp_path, metadata=f"Requires-Python: {specifier}\n")
    audit = check(wheel, "--upload")
    assert [each["severity"] for each in audit.findings("metadata-invalid")] == [severity] * bool(severity)
    assert ("upload-refused" not in audit.errors) == pypi_takes_it
    uv = ["uv", "pip", "install", "--offline", "--no-cache", "--python", sys.executable]
    names_uv = any("uv" in each["message"] for each in audit.findings("metadata-invalid"))
    assert succeeds(*uv, "--target", tmp_path / "uv", wheel) != names_uv


@pytest.mark.parametrize(
    ("specifier", "python", "installs"),
    [
        (">=3.10", "3.9", False),
        (">=3.10", "3.10", True),
        (">=3.9.2", "3.9", True),
        (">=3.9.2", "3.9.1", False),
        ("<=3.9", "3.9.1", False),
        (">=3.10.*", "3.9", True),
    ],
)
def test_requires_python_on_a_target(tmp_path, specifier, python, installs):
    wheel = pure_wheel(tmp_path, metadata=f"Requires-Python: {specifier}\n")
    audit = check(wheel, "--target=rhel-8", "--python-version", python)
    assert audit.errors == (set() if installs else {"not-installable"})


def test_requires_python_knows_the_hosts_exact_release(tmp_path):
    release = ".".join(map(str, sys.version_info[:3]))
    run("host", "--python", sys.executable, "-o", tmp_path / "host.json")
    for comparison, errors in [(">=", set()), (">", {"not-installable"})]:
        wheel = pure_wheel(tmp_path, metadata=f"Requires-Python: {comparison}{release}\n")
        assert check(wheel, "--target", tmp_path / "host.json").errors == errors


@pytest.mark.parametrize(
    ("tag", "on_some_python", "on_ours"),
    [
        (f"{OUR_PYTHON}-none-any", True, True),
        ("cp39-abi3-linux_x86_64", True, True),
        (f"{OUR_PYTHON}-{OUR_PYTHON}d-linux_x86_64", True, False),
        (f"{OUR_PYTHON}-{OUR_PYTHON}-any", False, False),
        (f"{OUR_PYTHON}-{OUR_PYTHON}m-linux_x86_64", False, False),
        (f"{OUR_PYTHON}-cp38-linux_x86_64", False, False),
        ("cp39-abi3-any", False, False),
        ("pp3-none-any", True, False),
        ("pp3-none-linux_x86_64", False, False),
        ("cp3-abi3-linux_x86_64", False, False),
        ("py3-none-manylinux_2_5_aarch64", False, False),
    ],
)
def test_tags_that_pip_never_takes(tmp_path, tag, on_some_python, on_ours):
    wheel = write_wheel(tmp_path, {"demo/__init__.py": b""}, tag)
    assert check(wheel).errors == (set() if on_some_python else {"not-installable"})
    assert check(wheel, "--target=host").errors == (set() if on_ours else {"not-installable"})


@pytest.mark.slow
@pytest.mark.parametrize(
    ("module", "refused"),
    [
        ("def manylinux_compatible(major, minor, arch): return False if minor == 17 else None", True),
        ("manylinux2014_compatible = False", True),
        ("manylinux1_compatible = False", False),
    ],
)
def test_a_python_can_turn_manylinux_off(tmp_path, venv, module, refused):
    [packages] = venv.glob("lib/*/site-packages")
    (packages / "_manylinux.py").write_text(module)
    (packages / "start.pth").write_text(f"import os; os.mkdir({str(tmp_path / 'ran')!r})\n")
    wheel = write_wheel(tmp_path, {"demo/__init__.py": b""}, "py3-none-manylinux2014_x86_64")
    run("host", "--python", venv / "bin/python", "-o", tmp_path / "host.json")
    audit = check(wheel, "--target", tmp_path / "host.json")
    assert ["_manylinux" in each["message"] for each in audit["findings"]] == [True] * refused
    assert not (tmp_path / "ran").exists()
    (packages / "start.pth").unlink()
    assert ("pip" in refusers(wheel, tmp_path, venv / "bin/python")) == refused


def test_a_broken_manylinux_module_is_named(venv):
    [packages] = venv.glob("lib/*/site-packages")
    (packages / "_manylinux.py").write_text("1 / 0")
    done = run("host", "--python", venv / "bin/python", stdout=subprocess.DEVNULL)
    assert (done.returncode, "_manylinux module fails: ZeroDivisionError" in done.stderr) == (2, True)


@pytest.mark.parametrize(
    ("suffix", "imports"),
    [
        ("pypy39-pp73-x86_64-linux-gnu", True),
        ("pypy311-pp73-x86_64-linux-gnu", False),
        ("pypy39-pp73-aarch64-linux-gnu", False),
    ],
)
def test_pypy_imports_one_suffix(site, suffix, imports):
    extension(site).rename(site / f"demo/_ext.{suffix}.so")
    audit = check(pack(site, "pp39-pypy39_pp73-manylinux2014_x86_64"))
    assert audit.errors == (set() if imports else {"python-abi-mismatch"})


def edit_headers(wheel, central=None, local=None):
    """Call the editors with the archive's bytes and the offset of the first member's header."""
    data = bytearray(wheel.read_bytes())
    for editor, mark in [(central, b"PK\1\2"), (local, b"PK\3\4")]:
        if editor:
            editor(data, data.index(mark))
    wheel.write_bytes(data)


def clear_utf8_flag(offset):
    return lambda data, at: struct.pack_into("B", data, at + offset, data[at + offset] & ~8)


def zip_version(number):
    return lambda data, at: struct.pack_into("B", data, at + 6, number)


@pytest.mark.slow
@pytest.mark.parametrize(
    ("name", "edits", "cause"),
    [
        ("café.txt", {}, None),
        ("café.txt", {"central": clear_utf8_flag(9), "local": clear_utf8_flag(7)}, "not marked so"),
        ("café.txt", {"local": clear_utf8_flag(7)}, "how its name is encoded"),
        ("cafe.txt", {"central": zip_version(63)}, None),
        ("cafe.txt", {"central": zip_version(64)}, "zip version 6.4"),
    ],
)
def test_zip_fields(tmp_path, name, edits, cause):
    wheel = pure_wheel(tmp_path, {f"demo/{name}": b"x"})
    edit_headers(wheel, **edits)
    audit = check(wheel, "--upload")
    assert audit.clean if cause is None else cause in audit.finding("archive-ambiguous")["message"]
    assert bool(refusers(wheel, tmp_path)) == (cause is not None)


WASM = b"\0asm\1\0\0\0\0\x09\x08dylink.0"
PYODIDE = "cp313-cp313-pyemscripten_2025_0_wasm32"


def test_a_pyodide_wheel_is_sound_only_with_webassembly(tmp_path):
    def errors(content, tag=PYODIDE, member="demo/_ext.cpython-313-wasm32-emscripten.so"):
        return check(write_wheel(tmp_path, {member: content}, tag), "--upload").errors

    assert errors(WASM) == set()
    assert errors(b"<html>") == {"binary-corrupt"}
    assert errors(library(tmp_path / "_ext.so", "").read_bytes()) == {"architecture-mismatch"}
    assert errors(WASM, "cp313-abi3-manylinux2014_x86_64", "demo/_ext.abi3.so") == {"architecture-mismatch"}
