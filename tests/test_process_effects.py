"""Flush-to-zero at load, jemalloc's page size, and a libcrypto that aborts in FIPS mode."""

import json

import pytest

from support.compilers import library, program, rpath
from support.crashes import load_on, module, wheel_of
from support.program import check, run
from support.tools import ROOT

MXCSR = "#include <pmmintrin.h>\nvolatile float x = 2;\n"
FIRST = "__attribute__((constructor)) static void first(void)"
FAST_MATH = ["-ffast-math", "-l:crtfastmath.o"]  # GCC 12 and earlier link the second by themselves
MACRO = "_MM_SET_FLUSH_ZERO_MODE(_MM_FLUSH_ZERO_ON);"
PUT_BACK = "int old = _mm_getcsr(); _mm_setcsr(old | 0x8040); x *= x; _mm_setcsr(old);"
MODES = {
    "-ffast-math": ("x86_64", "", FAST_MATH, "flushed"),
    "-ffast-math on ARM": ("aarch64", "", FAST_MATH, "flushed"),
    "compiled so, but not linked so": ("x86_64", "", ["-ffast-math"], "exact"),
    "the macro": ("x86_64", MACRO, [], "flushed"),
    "the macro at -O0": ("x86_64", MACRO, ["-O0"], "flushed"),
    "put back": ("x86_64", PUT_BACK, [], "exact"),
    "another bit": ("x86_64", "_MM_SET_ROUNDING_MODE(_MM_ROUND_UP);", [], "exact"),
    "only on request": ("x86_64", f"if (x > 2) {MACRO}", [], "exact"),
}


@pytest.mark.parametrize("case", MODES)
def test_flush_to_zero(case, site):
    architecture, body, flags, mode = MODES[case]
    source = f"{MXCSR}{FIRST} {{ {body} }}" if body else ""
    built = module(site, source, *flags, architecture=architecture)
    assert load_on("max" if architecture == "aarch64" else None, built, architecture) == mode
    assert check(wheel_of(site, architecture)).warnings == ({"flush-to-zero"} if mode == "flushed" else set())


def test_an_entry_point_may_undo_the_compilers_initialiser(site):
    built = module(
        site, MXCSR + "int PyInit__ext(void) { _mm_setcsr(_mm_getcsr() & ~0x8040); return 0; }", *FAST_MATH
    )
    assert load_on(None, built) == "exact"
    assert check(wheel_of(site)).clean


@pytest.mark.parametrize("flags", [[], ["-s"]])
def test_the_advice_depends_on_who_sets_the_mode(flags, site):
    module(site, "", *FAST_MATH, *flags)
    assert check(wheel_of(site)).finding("flush-to-zero")["help"].startswith("link without")
    module(site, f"{MXCSR}{FIRST} {{ x *= x; {MACRO} }}", *flags)
    assert check(wheel_of(site)).finding("flush-to-zero")["help"].startswith("set the mode")


def test_a_programs_mode_is_its_own_affair(site):
    program(site / "demo/tool", "int main(void) { return 0; }", "-ffast-math")
    assert check(wheel_of(site)).clean


def test_flush_to_zero_is_found_among_many_initialisers_of_a_large_file(site):
    filler = '__asm__(".text; .fill 3 << 20, 1, 0xcc");'
    source = "".join(f"{filler} {FIRST.replace('first', name)} {{}}" for name in "abc")
    module(site, source, "-O0", *FAST_MATH, "-Wl,--sort-section=name")
    assert check(wheel_of(site)).warnings == {"flush-to-zero"}


ALLOCATOR = """long sysconf(int), write(int, const void *, long);
int work(void) { if ((unsigned long)sysconf(30) > %d)
    return write(2, "<jemalloc>: Unsupported system page size\\n", 41);
  return 0; }"""


@pytest.mark.parametrize("optimisation", ["-O0", "-O2"])
@pytest.mark.parametrize(("page", "errors"), [(4096, True), (16384, True), (65536, False)])
def test_jemallocs_limit_is_read_from_its_code(page, errors, optimisation, site):
    module(site, ALLOCATOR % page, optimisation, architecture="aarch64")
    findings = check(wheel_of(site, "aarch64")).findings("allocator-page-size")
    assert [(each["severity"], each["details"]["built_for"]) for each in findings] == [
        ("error", page)
    ] * errors


def test_no_try_catches_jemallocs_abort(site):
    module(site, ALLOCATOR % 4096, architecture="aarch64")
    (site / "demo/__init__.py").write_text("try:\n    from . import _ext\nexcept ImportError:\n    pass\n")
    finding = check(wheel_of(site, "aarch64"), "--fail-on=breakage").finding("allocator-page-size")
    assert (finding["severity"], finding["breaks"]) == ("error", ["demo"])


MARKS = 'const char flag[] = "/proc/sys/crypto/fips_enabled", words[] = "FATAL FIPS SELFTEST FAILURE";'


def bundling(site, name, source=MARKS):
    module(site, "", library(site / "demo" / name, source), rpath("$ORIGIN"))
    return wheel_of(site)


def test_fips_abort_is_a_note_and_an_error_on_a_host_in_that_mode(site, tmp_path):
    wheel = bundling(site, "libcrypto-0a1b2c3d.so.1.1")
    assert check(wheel).finding("fips-abort")["severity"] == "note"
    profile = json.loads((ROOT / "tests/samples/profile-1.json").read_text())
    (tmp_path / "fips.json").write_text(json.dumps(profile | {"fips": True}))
    assert check(wheel, "--target", tmp_path / "fips.json").errors == {"fips-abort"}
    assert json.loads(run("host", env={"OPENSSL_FORCE_FIPS_MODE": 1}).stdout)["fips"] is True


def test_a_libcrypto_that_cannot_fail_the_test_passes(tmp_path):
    never_asks = MARKS.replace("/proc", "/none")
    assert (
        "fips-abort"
        not in check(bundling(tmp_path / "a/site", "libcrypto-0a1b2c3d.so.1.1", never_asks)).rules()
    )
    site = tmp_path / "b/site"
    assert "fips-abort" in check(bundling(site, "libcrypto.so.1.1")).rules()
    (site / "demo/.libcrypto.so.1.1.hmac").write_text("0" * 64)
    assert "fips-abort" not in check(wheel_of(site)).rules()


def test_a_libcrypto_inside_another_library_is_known_by_an_export(tmp_path):
    linked_in = bundling(tmp_path / "a/site", "libnet.so", MARKS + "void FIPS_selftest_failed(void) {}")
    assert "fips-abort" in check(linked_in).rules()
    assert "fips-abort" not in check(bundling(tmp_path / "b/site", "libnet.so")).rules()
