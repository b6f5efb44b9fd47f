"""Files that every loader maps, and that then crash; and damaged files that nothing loads."""

import signal
import struct
import subprocess

import pytest

from support import elf
from support.compilers import INIT, NATIVE, cross_root, extension, library, llvm, program, rpath
from support.loaders import dlopen
from support.program import check
from support.tools import old_patchelf, output, qemu, succeeds
from support.wheels import files_in, pack, write_wheel

MAIN = "int main(void) { return 0; }"
START = "void start(void) {}"


def crashes(*command):
    return subprocess.run([str(part) for part in command], capture_output=True).returncode == -signal.SIGSEGV


@pytest.mark.parametrize("layout", ["separate-code", "noseparate-code"])
@pytest.mark.parametrize(("tag", "name"), [(elf.DT_INIT, "DT_INIT"), (elf.DT_FINI, "DT_FINI")])
def test_an_initialiser_that_points_into_the_headers(site, layout, tag, name):
    module = extension(site, f"-Wl,-z,{layout}")
    assert (check(pack(site)).clean, dlopen(module).loads) == (True, True)
    elf.set_dynamic_entry(module, tag, 64 + 56)
    assert f"{name} points at 0x78" in check(pack(site)).finding("elf-corrupt")["message"]
    assert not dlopen(module).loads


@pytest.mark.parametrize("packing", [[], ["-Wl,-z,pack-relative-relocs"]])
@pytest.mark.parametrize(("target", "sound"), [("start", True), ("&data", False)])
def test_an_entry_of_the_init_array(site, packing, target, sound):
    source = f"""static int data = 1; static {START}
      __attribute__((section(".init_array"), used)) static void *entry = {target};"""
    module = extension(site, *packing, "-nostdlib", source=source)
    audit = check(pack(site, "cp312-cp312-manylinux_2_39_x86_64"))
    assert ["DT_INIT_ARRAY" in each["message"] for each in audit.findings("elf-corrupt")] == [True] * (
        not sound
    )
    assert (audit.status == 0, dlopen(module, "2.39").loads) == (sound, sound)


def test_only_a_program_needs_its_entry_point(site):
    tool = program(site / "demo/tool", MAIN)
    module = extension(site)
    elf.patch(module, 24, struct.pack("<Q", 8))
    assert (check(pack(site)).clean, dlopen(module).loads) == (True, True)
    elf.patch(tool, 24, struct.pack("<Q", 8))
    assert (check(pack(site)).errors, crashes(tool)) == ({"elf-corrupt"}, True)


@pytest.mark.slow
@pytest.mark.parametrize("old", [True, False])
def test_what_patchelf_0_17_2_does_to_a_library(site, old):
    """With .init right behind the program headers, it moves the section and leaves DT_INIT."""
    script = output(
        NATIVE.with_name("x86_64-conda-linux-gnu-ld"), "-shared", "-z", "noseparate-code", "--verbose"
    )
    init = "  .init           :\n  {\n    KEEP (*(SORT_NONE(.init)))\n  }\n"
    assert init in script
    script = (
        script.split("=" * 50)[1]
        .replace(init, "")
        .replace("SIZEOF_HEADERS;\n", "SIZEOF_HEADERS;\n" + init, 1)
    )
    site.with_name("first.ld").write_text(script)
    module = extension(site, f"-Wl,-T,{site.with_name('first.ld')}")
    output(old_patchelf() if old else "patchelf", "--set-rpath", "$ORIGIN/" + "a" * 100, module)
    assert (check(pack(site)).errors, dlopen(module).loads) == (
        ({"elf-corrupt"}, False) if old else (set(), True)
    )


@pytest.mark.parametrize(("gap", "sound"), [(0, False), (4096, True)])
def test_a_read_only_segment_over_the_dynamic_section(site, gap, sound):
    tool = program(site / "demo/tool", MAIN, "-Wl,--build-id,-z,norelro")
    module = extension(site, "-Wl,--build-id,-z,norelro")
    for path in [tool, module]:
        elf.add_read_only_segment(path, gap)
    findings = check(pack(site)).findings("elf-corrupt")
    assert [each["member"] for each in findings if "read-only" in each["message"]] == (
        [] if sound else ["demo/_ext.so", "demo/tool"]
    )
    assert (crashes(tool), dlopen(module).loads) == (not sound, sound)


@pytest.mark.slow
def test_a_segment_that_covers_it_only_with_large_pages(site, tmp_path):
    module = extension(site, "-Wl,--build-id,-z,norelro", system="aarch64")
    elf.add_read_only_segment(module, 4096)
    assert check(pack(site, "cp312-cp312-manylinux2014_aarch64")).errors == {"page-alignment"}
    source = "void *dlopen(); int main(int c, char **v) { return !dlopen(v[1], 2); }"
    probe = program(tmp_path / "probe", source, "-ldl", system="aarch64")
    loads = [
        succeeds(qemu("aarch64"), "-p", page, "-L", cross_root("aarch64"), probe, module, cwd=tmp_path)
        for page in [4096, 65536]
    ]
    assert loads == [True, False]


@pytest.mark.slow
@pytest.mark.parametrize(
    ("glibc", "loads"), [("2.17", False), ("2.28", False), ("2.34", True), ("2.39", True)]
)
def test_a_dynamic_section_that_is_meant_to_be_read_only(site, glibc, loads):
    (site / "demo").mkdir(parents=True)
    link = [
        "-shared",
        "-nostdlib",
        "-fuse-ld=lld",
        "-Wl,-z,rodynamic",
        "-xc",
        "-",
        "-o",
        site / "demo/_ext.so",
    ]
    output(llvm() / "clang-22", "--no-default-config", *link, input=INIT)
    audit = check(pack(site, f"cp312-cp312-manylinux_{glibc.replace('.', '_')}_x86_64"))
    assert (audit.errors, dlopen(site / "demo/_ext.so", glibc).loads) == (
        set() if loads else {"elf-unloadable"},
        loads,
    )


@pytest.mark.parametrize(
    ("member", "of_program", "severity"),
    [
        ("demo/tests/data/not-a-table.tab", False, "warning"),
        ("demo/tests/data/libcut.so.1", False, "error"),
        ("demo/needed.dat", False, "error"),
        ("demo/tool", True, "error"),
        ("demo/solver.exe", True, "error"),
        ("demo-1.0.data/scripts/tool.x", False, "error"),
    ],
)
def test_the_head_of_an_elf_file(site, tmp_path, member, of_program, severity):
    needed = library(site / "demo/needed.dat", "")
    module = extension(site, needed, rpath("$ORIGIN"))
    whole = program(tmp_path / "tool", MAIN) if of_program else module
    audit = check(write_wheel(tmp_path, files_in(site) | {member: whole.read_bytes()[:1024]}))
    assert [(each["member"], each["severity"]) for each in audit.findings("elf-corrupt")] == [
        (member, severity)
    ]
    assert audit.status == (severity == "error")


def test_damaged_data_that_python_loads_is_no_test_data(site):
    head = extension(site).read_bytes()[:1024]
    (site / "demo/kernel.dat").write_bytes(head)
    assert check(pack(site)).errors == set()
    (site / "demo/__init__.py").write_text("import ctypes\nctypes.CDLL(__path__[0] + '/kernel.dat')\n")
    assert check(pack(site)).errors == {"elf-corrupt"}


@pytest.mark.parametrize(
    ("kind", "folder", "fails"),
    [("object", "demo", True), ("debug", "demo", True), ("debug", "demo/.debug", False)],
)
def test_a_module_that_is_no_library(site, tmp_path, kind, folder, fails):
    module = site / folder / "_ext.abi3.so"
    module.parent.mkdir(parents=True)
    if kind == "object":
        program(module, INIT, "-c")
    else:
        output("objcopy", "--only-keep-debug", library(tmp_path / "_ext.so", INIT, "-g"), module)
    assert check(pack(site)).errors == ({"elf-corrupt"} if fails else set())
    assert not dlopen(module).loads
