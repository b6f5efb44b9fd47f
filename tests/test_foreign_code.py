"""The code of Windows and macOS files gets the checks of Linux code. llvm-objdump says what each holds."""

import re

import pytest

from support.compilers import llvm
from support.program import check, run
from support.systems import ARM_MAC, INTEL_MAC, UNIVERSAL, WINDOWS, mach_o, pe, universal, write_init
from support.tools import output
from support.wheels import pack

RULE = "cpu-instructions"
ARM_WINDOWS = "cp312-cp312-win_arm64"
AVX2 = '__asm__ volatile("vpaddd %ymm1, %ymm1, %ymm1");'
AVX512 = '__asm__ volatile("vpaddd %zmm1, %zmm1, %zmm1");'
SSE41 = '__asm__ volatile("pmulld %xmm1, %xmm1");'
LSE = '__asm__ volatile(".arch armv8.1-a\\n ldadd w1, w2, [x3]");'
DOT = '__asm__ volatile(".arch armv8.4-a\\n sdot v0.4s, v1.16b, v2.16b");'
SVE = '__asm__ volatile(".arch armv9-a\\n ptrue p0.b");'
IF_IT_HAS = (
    'unsigned a = 7, b, c = 0, d; __asm__("cpuid" : "+a"(a), "=b"(b), "+c"(c), "=d"(d)); if (b >> 16 & 1) '
)
FRAME = ".cfi_startproc; push %rbp; .cfi_def_cfa_offset 16; .cfi_offset %rbp, -16; pop %rbp"
PYTHON = ["PyImport_ImportModule", "PyCapsule_GetPointer", "PyErr_Format"]
# What NumPy's import_array() does.
FOR_NUMPY_1 = """void *PyImport_ImportModule(), *PyCapsule_GetPointer(), *PyErr_Format();
  void *core = PyImport_ImportModule("numpy.core._multiarray_umath", "_ARRAY_API");
  unsigned (**table)(void) = PyCapsule_GetPointer(core);
  if (table[211]() < 0x11)
    return PyErr_Format(0, "module compiled against API version 0x%x but this version of numpy is 0x%x");"""


def module(site, tag, body, **options):
    source = f"void *PyInit__ext(void) {{ {body} return 0; }}"
    write_init(site, "from . import _ext\n")
    if "win" in tag:
        links = {"python3.dll": PYTHON} if "Py" in body else {}
        cpu = tag.rpartition("_")[2].rpartition("-")[2]
        return pe(
            site / "demo/_ext.pyd", defines=[], exports=["PyInit__ext"], links=links, cpu=cpu, source=source
        )
    options = ({"cpu": "x86_64", "minimum": "10.13"} if tag == INTEL_MAC else {}) | options
    return mach_o(site / "demo/_ext.so", source, "-bundle", "-undefined", "dynamic_lookup", **options)


@pytest.mark.parametrize(
    ("tag", "body", "severity"),
    [
        (WINDOWS, AVX512, "error"),
        (WINDOWS, AVX2, "warning"),
        (WINDOWS, SSE41, "note"),
        (WINDOWS, IF_IT_HAS + AVX512, None),
        (ARM_WINDOWS, SVE, "error"),
        (ARM_WINDOWS, DOT, "warning"),
        (ARM_WINDOWS, LSE, None),
        (INTEL_MAC, AVX512, "error"),
        (INTEL_MAC, AVX2, "warning"),
        (INTEL_MAC, SSE41, None),
        (INTEL_MAC, IF_IT_HAS + AVX512, None),
        (ARM_MAC, SVE, "error"),
        (ARM_MAC, DOT, None),
    ],
)
def test_instructions_that_run_on_import(site, tag, body, severity):
    path = module(site, tag, body)
    findings = check(pack(site, tag))["findings"]
    assert [(each["rule"], each["severity"]) for each in findings] == [(RULE, severity)] * bool(severity)
    for details in (each["details"] for each in findings if severity != "note"):
        listing = output(llvm() / "llvm-objdump-22", "-d", "--mattr=+all", path)
        assert re.search(rf"\b{details['address']:x}:.*\t{details['instruction'].split()[0]}\t", listing)
        assert details["function"] == "PyInit__ext"


@pytest.mark.parametrize("tag", [WINDOWS, INTEL_MAC])
def test_a_named_cpu_settles_it(site, tag):
    module(site, tag, AVX512)
    assert check(pack(site, tag), "--cpu=zen3").errors == {RULE}
    assert check(pack(site, tag), "--cpu=zen4").clean


def test_each_slice_of_a_universal_file_is_read(site):
    def build(bodies):
        universal(lambda **cpu: module(site, UNIVERSAL, bodies.get(cpu["cpu"], ""), **cpu))
        return {each["details"]["level"] for each in check(pack(site, UNIVERSAL)).findings(RULE)}

    assert build({"x86_64": AVX512, "arm64": DOT}) == {"x86-64-v4"}
    assert build({"x86_64": SSE41, "arm64": SVE}) == {"armv9.0"}


def test_a_newer_release_that_needs_more_is_worse(tmp_path):
    for name, body in [("old", ""), ("new", AVX2)]:
        module(tmp_path / name, WINDOWS, body)
    done = run("diff", pack(tmp_path / "old", WINDOWS), pack(tmp_path / "new", WINDOWS, version="2.0"))
    assert (done.returncode, "needs an x86-64-v3 CPU" in done.stdout) == (1, True)


@pytest.mark.parametrize("tag", [WINDOWS, ARM_WINDOWS, "cp312-cp312-win32", INTEL_MAC, ARM_MAC])
def test_a_build_for_numpy_1(site, tag):
    module(site, tag, FOR_NUMPY_1)
    assert check(pack(site, tag, metadata="Requires-Dist: numpy\n")).errors == {"numpy-abi"}
    assert check(pack(site, tag, metadata="Requires-Dist: numpy<2\n")).clean


def test_the_words_of_rust_numpy_are_no_build_for_numpy_1(site):
    module(site, WINDOWS, FOR_NUMPY_1.replace("%x", ""))
    assert check(pack(site, WINDOWS, metadata="Requires-Dist: numpy\n")).clean


@pytest.mark.parametrize(("platform", "errors"), [("win_amd64", {"numpy-abi"}), ("win_arm64", set())])
def test_only_a_python_that_was_built_for_the_cpu_counts(site, platform, errors):
    """The module needs NumPy 1.25, which has no wheel for Python 3.7 or 3.8."""
    module(site, f"cp37-abi3-{platform}", FOR_NUMPY_1)
    lines = ["numpy<2", 'numpy>=1.26; python_version >= "3.9"']
    wheel = pack(
        site, f"cp37-abi3-{platform}", metadata="".join(f"Requires-Dist: {line}\n" for line in lines)
    )
    assert check(wheel).errors == errors


@pytest.mark.parametrize("count", [60, 3000])
@pytest.mark.parametrize(("start", "end", "errors"), [("", "", set()), (FRAME, ".cfi_endproc", {RULE})])
def test_labels_of_assembly_are_no_sign_of_the_compilers_flags(site, count, start, end, errors):
    """The linker lists each label as a function, but only compiled ones can be unwound."""
    kernels = "".join(f"_kernel{n}: {start}; vpaddd %zmm1, %zmm1, %zmm1; ret; {end};" for n in range(count))
    source = f'__asm__(".text; {kernels} .subsections_via_symbols");'
    source += f"int has_it(void) {{ {IF_IT_HAS} return 1; return 0; }} int PyInit__ext(void) {{ return 0; }}"
    mach_o(site / "demo/_ext.so", source, "-bundle", cpu="x86_64", minimum="10.13")
    assert check(pack(site, INTEL_MAC)).errors == errors
