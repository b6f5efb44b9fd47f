"""`retag` and `repair`, with their results installed and loaded for real."""

import json
import resource
import shutil
import sys
import zipfile
from pathlib import Path

import pytest

from support import elf
from support.compilers import PYTHON_HEADERS, cross_root, extension, leaf, library, program, rpath, runpath
from support.loaders import dlopen
from support.program import PROGRAM, check, run
from support.rewriting import LINUX, refusal, rewrite, two_libraries
from support.tools import conda, debian, old_patchelf, output, published, qemu, succeeds
from support.wheels import files_in, pack, pure_wheel, unpack

MODULE = """#include <Python.h>
#include <string>
extern "C" int mid();
static PyModuleDef module = {PyModuleDef_HEAD_INIT, "_ext"};
PyMODINIT_FUNC PyInit__ext() {
  PyObject *made = PyModule_Create(&module);
  PyModule_AddStringConstant(made, "answer", std::to_string(mid()).c_str());
  return made;
}"""


@pytest.fixture
def unrepaired(site, tmp_path):
    extension(site, two_libraries(tmp_path / "system"), runpath(tmp_path / "system"), calls="mid")
    return pack(site, LINUX)


def test_retag_gives_the_oldest_tag_and_copies_members(tmp_path, false_wheel):
    before = false_wheel.read_bytes()
    written = rewrite("retag", false_wheel, into=tmp_path / "out")
    assert written.name == "false_tag-1.0-cp312-cp312-manylinux_2_31_x86_64.whl"
    assert (check(written, "--upload").clean, false_wheel.read_bytes()) == (True, before)
    old, new = (zipfile.ZipFile(wheel).getinfo("demo/_ext.so") for wheel in [false_wheel, written])
    assert (old.compress_size, old.CRC, old.external_attr) == (new.compress_size, new.CRC, new.external_attr)
    status, message = refusal("retag", false_wheel, tmp_path / "none", "--plat=manylinux_2_28_x86_64")
    assert (status, "does not meet manylinux_2_28" in message) == (1, True)


@pytest.mark.slow
def test_pounce_is_retagged(tmp_path):
    written = rewrite("retag", published("pounce_solver"), into=tmp_path / "out")
    assert (written.name.endswith("-manylinux_2_39_x86_64.whl"), check(written).status) == (True, 0)


@pytest.mark.slow
@pytest.mark.parametrize("installer", ["pip", "uv"])
def test_a_repaired_extension_imports_without_the_originals(site, tmp_path, installer):
    system = tmp_path / "system"
    library(site / "demo/_ext.so", MODULE, PYTHON_HEADERS, two_libraries(system), language="c++")
    written = rewrite(
        "repair",
        pack(site, LINUX),
        env={"LD_LIBRARY_PATH": system, "AUDITWHEEL_PLAT": "manylinux_2_28_x86_64"},
    )
    shutil.rmtree(system)
    assert "manylinux_2_28_x86_64" in written.name
    assert json.loads(output("auditwheel", "show", "--json", written))["overall_tag"] in written.name
    pip = {
        "pip": ["pip", "install"],
        "uv": ["uv", "pip", "install", "--no-cache", "--python", sys.executable],
    }[installer]
    output(*pip, "--no-index", "--target", tmp_path / "installed", written)
    assert (
        output(sys.executable, "-c", "import demo._ext; print(demo._ext.answer)", cwd=tmp_path / "installed")
        == "42\n"
    )


@pytest.mark.slow
def test_the_layout_equals_auditwheels(unrepaired, tmp_path):
    output("auditwheel", "repair", "-w", tmp_path / "theirs", unrepaired)
    [theirs], ours = (tmp_path / "theirs").iterdir(), rewrite("repair", unrepaired)
    files = [
        {name for name in zipfile.ZipFile(wheel).namelist() if not name.endswith("/")}
        for wheel in [theirs, ours]
    ]
    assert (theirs.name, files[0]) == (ours.name, files[1])


@pytest.mark.slow
def test_patched_files_load_on_the_oldest_glibc_and_survive_binutils(site, tmp_path):
    mid = two_libraries(tmp_path / "system", system="2.12")
    output("patchelf", "--set-rpath", "/a/long/path" * 20, mid)
    extension(site, mid, calls="mid", system="2.12")
    installed = unpack(rewrite("repair", pack(site, LINUX), "--ldpaths", mid.parent), tmp_path / "installed")
    assert dlopen(installed / "demo/_ext.so", "2.12").loads
    [twice_patched] = installed.glob("demo.libs/libmid-*")
    assert "arning" not in output("sh", "-c", 'readelf --all --wide "$0" 2>&1', twice_patched)
    output("strip", twice_patched)
    assert dlopen(installed / "demo/_ext.so", "2.12").loads
    user = program(
        tmp_path / "user",
        "int mid(void); int main(void) { return mid() != 42; }",
        twice_patched,
        rpath(twice_patched.parent),
    )
    assert succeeds(user)


def load_segments(path):
    return [
        (each.address, each.memory_size) for each in elf.segments(path).values() if each.type == elf.PT_LOAD
    ]


@pytest.mark.slow
def test_a_repaired_aarch64_wheel_runs_with_64k_pages(site, tmp_path):
    mid = two_libraries(tmp_path / "system", system="aarch64")
    extension(site, mid, calls="mid", system="aarch64")
    installed = unpack(
        rewrite("repair", pack(site, "cp312-cp312-linux_aarch64"), "--ldpaths", mid.parent),
        tmp_path / "installed",
    )
    for path in installed.rglob("*.so*"):
        pages = [
            page
            for start, size in load_segments(path)
            for page in range(start >> 16, ((start + size - 1) >> 16) + 1)
        ]
        assert len(pages) == len(set(pages)), path
    source = """#include <dlfcn.h>
int main(int c, char **v) { int (*init)() = dlsym(dlopen(v[1], 2), "PyInit__ext"); return init() != 42; }"""
    probe = program(tmp_path / "probe", source, "-ldl", system="aarch64")
    assert succeeds(
        qemu("aarch64"), "-p", "65536", "-L", cross_root("aarch64"), probe, installed / "demo/_ext.so"
    )


@pytest.mark.slow
@pytest.mark.release_only
def test_networkit_is_reconnected_and_imports(tmp_path):
    written = rewrite("repair", published("networkit-11.1"), into=tmp_path / "out")
    python = conda("python-3.11", "python=3.11") / "bin/python"
    output("uv", "pip", "install", "--python", python, "--target", tmp_path / "installed", written)
    script = "import networkit; print(networkit.Graph(3).numberOfNodes())"
    assert output(python, "-c", script, cwd=tmp_path / "installed") == "3\n"


def test_siblings_exclusions_and_the_stack(site, tmp_path):
    sibling, mpi = leaf(tmp_path / "system/libother.so.1"), leaf(tmp_path / "system/libsite.so.1")
    bundled = leaf(tmp_path / "system/libleaf.so.1")
    extension(site, sibling, mpi, bundled, runpath("$ORIGIN/../other/lib"), "-Wl,-z,execstack")
    (site / "demo/__init__.py").touch()
    wheel = pack(site, LINUX, metadata="Requires-Dist: other\n")
    options = ["--ldpaths", tmp_path / "system", "--exclude=libsite.*"]
    assert "executable-stack" in refusal("repair", wheel, tmp_path / "none", *options)[1]
    audit = check(rewrite("repair", wheel, *options, "--clear-execstack"), "--exclude=libsite.*")
    module = audit.binary("_ext.so")
    assert (audit.clean, module["rpath"]) == (True, "$ORIGIN/../other/lib:$ORIGIN/../demo.libs")
    assert [each["source"] for each in module["libraries"][:3]] == ["external", "external", "input"]


def test_a_script_moves_behind_a_shim(site, tmp_path, venv):
    mid = two_libraries(tmp_path / "system")
    program(
        site / "demo-1.0.data/scripts/tool",
        "int mid(void); int main(void) { return mid() != 42; }",
        mid,
        f"-Wl,-rpath-link,{mid.parent}",
    )
    output(
        "uv",
        "pip",
        "install",
        "--no-cache",
        "--python",
        venv,
        rewrite("repair", pack(site, LINUX), "--ldpaths", mid.parent),
    )
    assert succeeds(venv / "bin/tool")


def test_a_data_file_cannot_reach_into_every_pythons_site_packages(site, tmp_path):
    library(site / "demo-1.0.data/data/lib/libuser.so", "", leaf(tmp_path / "system/libleaf.so.1"))
    options = ["--ldpaths", tmp_path / "system"]
    status, message = refusal("repair", pack(site, "py3-none-linux_x86_64"), tmp_path / "none", *options)
    assert (status, "differs between Pythons" in message) == (2, True)
    assert check(rewrite("repair", pack(site, LINUX), *options)).binary("libuser.so")["loads"]


def test_the_sbom_names_the_owning_package(site):
    owned = next(Path("/usr/lib").glob("x86_64-linux-gnu/libbz2.so.1.0"), None) or pytest.skip(
        "needs Debian's libbz2"
    )
    extension(site, owned)
    sbom = json.loads(
        zipfile.ZipFile(rewrite("repair", pack(site, LINUX))).read(
            "demo-1.0.dist-info/sboms/auditwheel.cdx.json"
        )
    )
    assert sbom["components"][1]["name"] == "libbz2-1.0"


def test_the_bytes_are_reproducible(unrepaired, tmp_path):
    first = rewrite(
        "repair", unrepaired, "-j1", into=tmp_path / "a", env={"SOURCE_DATE_EPOCH": 1700000000, "TZ": "UTC"}
    )
    second = rewrite(
        "repair", unrepaired, "-j4", into=tmp_path / "b", env={"SOURCE_DATE_EPOCH": 1700000000, "TZ": "JST-9"}
    )
    assert first.read_bytes() == second.read_bytes()
    assert {entry.date_time[:3] for entry in zipfile.ZipFile(first).infolist()} == {(2023, 11, 14)}


def test_no_failure_leaves_a_wheel(unrepaired, tmp_path):
    out = tmp_path / "out"
    assert not (PROGRAM.parent / "patchelf").exists()
    assert "pip install patchelf" in refusal("repair", unrepaired, out, env={"PATH": "/nonexistent"})[1]
    assert refusal("repair", pure_wheel(tmp_path / "pure"), out)[0] == 1
    status, message = refusal(
        "repair", unrepaired, out, preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (1000, 1000))
    )
    assert (status, "cannot write" in message) == (2, True)
    (tmp_path / "system/libleaf.so.1").unlink()
    status, message = refusal("repair", unrepaired, out)
    assert (status, "cannot repair" in message) == (2, True)


@pytest.mark.parametrize("command", ["retag", "repair"])
def test_a_corrupt_input_gets_no_fresh_record(unrepaired, tmp_path, command):
    content = bytearray(unrepaired.read_bytes())
    content[200] ^= 1
    unrepaired.write_bytes(content)
    status, message = refusal(command, unrepaired, tmp_path / "out", "--ignore=record-mismatch")
    assert (status, "it is damaged" in message) == (1, True)


@pytest.mark.parametrize("command", ["retag", "repair"])
@pytest.mark.parametrize(
    "platforms", ["linux_aarch64", "manylinux2014_aarch64.manylinux2014_x86_64", "linux_sparc64"]
)
def test_the_architecture_is_never_changed(site, tmp_path, command, platforms):
    extension(site)
    status, message = refusal(command, pack(site, f"cp312-cp312-{platforms}"), tmp_path / "out")
    assert (status, platforms.split(".")[0] in message) == (2 if command == "repair" else 1, True)


def test_ignoring_the_mismatch_changes_no_architecture(site, tmp_path):
    extension(site)
    wheel = pack(site, "cp312-cp312-linux_aarch64")
    assert "never changed" in refusal("retag", wheel, tmp_path / "out", "--ignore=architecture-mismatch")[1]


@pytest.mark.slow
def test_a_true_tag_for_another_architecture_stays(site):
    for system in ["2.17", "aarch64"]:
        library(site / f"demo/{system}/libwork.so", "", system=system)
    written = rewrite("retag", pack(site, "py3-none-manylinux2014_aarch64.manylinux2014_x86_64"))
    assert all(f"_{architecture}." in written.name for architecture in ["aarch64", "x86_64"])


def test_no_result_replaces_another_or_an_input(site, tmp_path):
    extension(site)
    first, second = pack(site, LINUX), pack(site, "cp312-cp312-manylinux_2_28_x86_64")
    done = run("retag", first, first, second, "-w", tmp_path / "out")
    assert (done.returncode, done.stderr.count("already the result of another input")) == (2, 1)
    [written] = (tmp_path / "out").iterdir()
    assert run("retag", second, "-w", written.parent).returncode == 0

    before = files_in(written.parent)
    done = run("retag", first, written, "-w", written.parent)
    assert (done.returncode, "is an input" in done.stderr, files_in(written.parent)) == (2, True, before)


@pytest.mark.slow
@pytest.mark.parametrize("version", ["0.14.3", "0.17.2"])
def test_an_old_patchelf_is_named(unrepaired, site, tmp_path, version):
    old = old_patchelf() if version == "0.17.2" else debian("patchelf", "patchelf") / "usr/bin/patchelf"
    status, message = refusal("repair", unrepaired, tmp_path / "out", env={"PATH": old.parent})
    assert (status, "needs patchelf 0.19" in message, f"{old} is {version}" in message) == (2, True, True)
    extension(site, runpath("/home/builder/lib"))
    done = run("repair", pack(site, LINUX), "-w", tmp_path / "out", env={"PATH": old.parent})
    assert (done.returncode, "warns of rpath-unsafe" in done.stderr) == (0, True)


def test_repair_drops_the_build_machines_folders_unless_they_serve(site, tmp_path):
    entries = "/home/builder/lib:$ORIGIN/lib:/opt/rocm/lib"
    extension(site, runpath(entries))
    audit = check(rewrite("repair", pack(site, LINUX)), "--upload", "--strict")
    assert (audit.status, audit.binary("_ext.so")["runpath"]) == (0, "$ORIGIN/lib:/opt/rocm/lib")
    extension(site, runpath(entries), leaf(tmp_path / "libsite.so.1"))
    written = rewrite("repair", pack(site, LINUX), "--exclude=libsite.*", into=tmp_path / "excluded")
    assert check(written).binary("_ext.so")["runpath"] == entries


@pytest.mark.parametrize(("libc", "tag"), [("musl", "musllinux_1_1"), ("gnu", "manylinux_2_5")])
def test_a_module_without_a_libc_goes_by_its_suffix(site, libc, tag):
    extension(site, "-nostdlib").rename(site / f"demo/_ext.cpython-312-x86_64-linux-{libc}.so")
    wheel = pack(site, LINUX)
    assert (check(wheel)["lowest_tag"], tag in rewrite("repair", wheel).name) == (f"{tag}_x86_64", True)


@pytest.mark.parametrize(("plat", "other"), [("musllinux_1_2", "manylinux"), ("manylinux_2_28", "musllinux")])
def test_a_module_without_a_libc_gets_no_tag_for_the_libc_that_is_not_asked(site, plat, other):
    extension(site, "-nostdlib")
    name = rewrite("repair", pack(site, LINUX), f"--plat={plat}_x86_64").name
    assert (plat in name, other in name) == (True, False)


@pytest.mark.parametrize("symbol", ["PyFPE_jbuf", "__libc_dlclose"])
def test_a_banned_symbol_meets_no_tag(site, tmp_path, symbol):
    extension(site, calls=symbol)
    wheel = pack(site, LINUX)
    assert check(wheel)["lowest_tag"] == "linux_x86_64"
    assert "symbol-forbidden" in refusal("retag", wheel, tmp_path / "out")[1]


@pytest.mark.parametrize(
    ("code", "outcome"),
    [
        ("ctypes.CDLL('libmid.so.2', ctypes.RTLD_GLOBAL)", "refused"),
        ("ctypes.cdll.LoadLibrary('libleaf.so.1')", "refused"),
        ("import ctypes.util; ctypes.CDLL(ctypes.util.find_library('mid')).mid", "refused"),
        ("ctypes.cdll['libleaf.so.1']", "refused"),
        ("try: ctypes.CDLL('libmid.so.2')\nexcept OSError as e: raise ImportError from e", "refused"),
        ("try: ctypes.CDLL('libmid.so.2')\nexcept ImportError: pass", "refused"),
        ("def later(): ctypes.CDLL('libmid.so.2')", "told"),
        ("try: ctypes.CDLL('libmid.so.2')\nexcept OSError: pass", "told"),
        ("ctypes.CDLL('libm.so.6')", "silent"),
    ],
)
def test_a_library_that_python_opens_by_name_is_not_renamed_in_silence(
    site, tmp_path, unrepaired, code, outcome
):
    (site / "demo/__init__.py").write_text(f"import ctypes\n{code}\n")
    assert pack(site, LINUX) == unrepaired
    done = run("repair", unrepaired, "-w", tmp_path / "out")
    assert ("demo/__init__.py:2 opens lib" in done.stderr) == (outcome != "silent")
    assert (done.returncode, len(list((tmp_path / "out").iterdir()))) == (
        (2, 0) if outcome == "refused" else (0, 1)
    )
    for written in (tmp_path / "out").iterdir():
        assert succeeds(sys.executable, "-c", "import demo", cwd=unpack(written, tmp_path / "installed"))


@pytest.mark.parametrize("algorithm", ["sha256", "sha512", "md5"])
def test_a_stale_record_is_written_again_if_it_is_ignored(site, tmp_path, algorithm):
    extension(site)
    wheel = pack(site, LINUX, algorithm=algorithm, more_rows=[["demo/gone", "sha256=00", 1]])
    with zipfile.ZipFile(wheel, "a") as archive:
        archive.writestr("demo/NOTICE", "text")
    assert "--ignore record-mismatch writes a new RECORD" in refusal("repair", wheel, tmp_path / "out")[1]
    assert check(rewrite("repair", wheel, "--ignore=record-mismatch")).clean
