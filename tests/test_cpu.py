"""Code for a newer CPU. qemu runs each fixture on the level that the audit names, and on one below it."""

import json
import signal
import subprocess

import pytest

from support.compilers import library, program, rpath
from support.crashes import emulate, import_with, load_on, module, python_module, python_of, wheel_of
from support.program import check, run, usage_error
from support.tools import ROOT, qemu, sysroot

RULE = "cpu-instructions"
AVX2 = '__asm__ volatile("vpaddd %ymm1, %ymm1, %ymm1");'
AVX512 = '__asm__ volatile("vpternlogd $0, %ymm1, %ymm1, %ymm1");'
CLMUL = '__asm__ volatile("pclmulqdq $0, %xmm1, %xmm1");'
SUMS = """float a[64], b[64]; int c[64]; long count; double scale = 3;
void work(void) { for (int i = 0; i < 64; i++) a[i] = a[i] * b[i] + c[i]; count = __builtin_popcountl(count);
  scale = (unsigned long)scale; }"""
COUNTER = "int count; void work(void) { __atomic_add_fetch(&count, 1, __ATOMIC_SEQ_CST); }"
HALVES = "_Float16 a, b; void work(void) { a = a * b + a; }"
HAS_AVX512 = "avx512vl" in open("/proc/cpuinfo").read()  # noqa: SIM115


def at_start(body, top=""):
    return f"{top}\nint PyInit__ext(void) {{ {body} return 0; }}"


def kernel(instruction=AVX2):
    return f"__attribute__((noinline)) static void kernel(void) {{ {instruction} }}"


def many_functions(count):
    return "".join(f"double f{n}(double x, double y) {{ return x * y + {n}.5; }}\n" for n in range(count))


ZSTD_LIKE = """#include <cpuid.h>
int has_bmi2(void) { unsigned a, b, c, d; __cpuid_count(7, 0, a, b, c, d); return b & 256; }
"""
PYTHON = "void *PyLong_FromLong(long);\n"
FIRST = "__attribute__((constructor)) static void first(void)"
AT_HWCAP = "long getauxval(long); int count;"
COUNT = "__atomic_add_fetch(&count, 1, 5);"

# The severity, a CPU that has the level, and one that lacks it.
JUDGES = {
    "x86-64-v2": ("note", "Nehalem", "qemu64"),
    "x86-64-v3": ("warning", "Haswell", "Nehalem"),
    "x86-64-v4": ("error", None, "Haswell"),
    "armv8.1": ("warning", "neoverse-n1", "cortex-a72"),
    "armv8.2": ("warning", "neoverse-n1", "cortex-a72"),
    "armv9.0": ("error", "max", "neoverse-n1"),
}
LEVELS = {
    "compiled for v2": ("x86-64-v2", "-march=x86-64-v2", SUMS),
    "compiled for v3": ("x86-64-v3", "-march=x86-64-v3", SUMS),
    "compiled for v4": ("x86-64-v4", "-march=x86-64-v4", SUMS),
    "a test that guards nothing": ("x86-64-v3", "-mavx", ZSTD_LIKE + many_functions(40) + SUMS),
    "entry point": ("x86-64-v3", "-s", at_start(AVX2)),
    "after a test that it ignores": (
        "x86-64-v3",
        "-s",
        at_start("has_bmi2(); kernel();", ZSTD_LIKE + kernel()),
    ),
    "after a check for errors": (
        "x86-64-v3",
        "-O0",
        at_start("if (!PyLong_FromLong(1)) return 1; kernel();", PYTHON + ZSTD_LIKE + kernel()),
    ),
    "exported initialiser": (
        "x86-64-v3",
        "-fno-inline",
        f"{ZSTD_LIKE} void last(void) {{ {AVX2} }} {FIRST.replace('static', '')} {{ last(); }}",
    ),
    "atomics": ("armv8.1", "-march=armv8.1-a", COUNTER),
    "half floats": ("armv8.2", "-march=armv8.2-a+fp16", HALVES),
    "SVE": ("armv9.0", "-march=armv8.2-a+sve", at_start('__asm__ volatile("ptrue p0.b");')),
    "an atomic behind an ordinary branch": (
        "armv8.1",
        "-march=armv8.1-a",
        f"{AT_HWCAP} long hints(void) {{ return getauxval(16); }} volatile int shared = 1;"
        f"{FIRST} {{ if (shared) {COUNT} }}",
    ),
}


@pytest.mark.parametrize("case", LEVELS)
def test_it_works_on_the_level_that_is_named_and_dies_below(case, site):
    level, flag, source = LEVELS[case]
    severity, enough, too_old = JUDGES[level]
    architecture = "aarch64" if level.startswith("arm") else "x86_64"
    built = module(site, source, flag, architecture=architecture)
    wheel = wheel_of(site, architecture)
    audit = check(wheel)
    finding = audit.finding(RULE)
    assert (finding["severity"], finding["details"]["level"], audit["cpu_level"]) == (severity, level, level)
    assert load_on(too_old, built, architecture) == "SIGILL"
    # qemu has no AVX-512, so only this machine's own CPU can run that.
    if enough or HAS_AVX512:
        assert load_on(enough, built, architecture) == "exact"
    assert RULE not in check(wheel, "--cpu", level).rules()
    assert check(wheel, "--cpu=x86-64", "--cpu=armv8.0").errors == {RULE}


LSE = f'__attribute__((noinline, target("+lse"))) static void fast(void) {{ {COUNT} }}'
CHOOSE = "__attribute__((noinline)) void choose(int is) { if (is) kernel(); }"
KERNELS = '#pragma GCC target("avx2")\n' + many_functions(30).replace(" f", " g")
GUARDED = {
    "cpuid": at_start("if (has_bmi2()) kernel();", ZSTD_LIKE + kernel()),
    "a flag that an initialiser sets": at_start(
        f"if (fast) {AVX2}", f"{ZSTD_LIKE} static int fast; {FIRST} {{ fast = has_bmi2(); }}"
    ),
    "a flag that is passed on": at_start("choose(has_bmi2());", ZSTD_LIKE + kernel() + CHOOSE),
    "a flag after a call to Python": at_start(
        "PyLong_FromLong(1); if (fast) kernel();", f"{PYTHON}{ZSTD_LIKE} long fast; {kernel()}"
    ),
    "the compiler's test": at_start(
        '__builtin_cpu_init(); if (__builtin_cpu_supports("avx2")) kernel();', kernel()
    ),
    "clones": SUMS.replace("void work", '__attribute__((target_clones("avx2", "default"))) void work'),
    "many kernels": ZSTD_LIKE + many_functions(20) + KERNELS,
    "ARM: outlined atomics": COUNTER.replace("void work", "__attribute__((constructor)) void work"),
    "ARM: getauxval": f"{AT_HWCAP} {LSE} {FIRST} {{ if (getauxval(16) & 256) fast(); }}",
}


@pytest.mark.parametrize("optimisation", ["-O0", "-O2"])
@pytest.mark.parametrize("case", GUARDED)
def test_a_kernel_that_is_chosen_at_run_time_passes(case, optimisation, site):
    architecture, oldest = ("aarch64", "cortex-a72") if case.startswith("ARM") else ("x86_64", "qemu64")
    built = module(site, GUARDED[case], optimisation, architecture=architecture)
    assert load_on(oldest, built, architecture) == "exact"
    audit = check(wheel_of(site, architecture), "--cpu=x86-64", "--cpu=armv8.0")
    assert audit.clean, audit
    assert audit["cpu_level"] in {"x86-64", "armv8.0"}


def test_the_finding_names_the_function_the_instruction_and_the_cpus(site):
    module(site, at_start("kernel();", kernel()))
    wheel = wheel_of(site)
    details = check(wheel).finding(RULE)["details"]
    assert (details["function"], details["instruction"]) == ("kernel", "vpaddd ymm1, ymm1, ymm1")
    assert details["extensions"] == ["AVX", "AVX2"]
    assert "Intel up to Ivy Bridge" in details["cpus"]
    assert "CPU    x86-64-v3, for AVX and AVX2" in run("show", wheel).stdout
    assert "x86-64-v3, for AVX and AVX2" in run("check", "--format=html", wheel).stdout


@pytest.mark.parametrize(
    ("cpu", "passes"), [("sandybridge", False), ("haswell", True), ("Zen 2", True), ("x86_64_v2", False)]
)
def test_a_cpu_by_name(cpu, passes, site):
    module(site, at_start(AVX2))
    assert check(wheel_of(site), "--cpu", cpu).errors == (set() if passes else {RULE})


def test_one_vendors_own_is_an_error(site):
    module(site, at_start('__asm__ volatile("extrq $1, $2, %xmm0");'))
    assert check(wheel_of(site)).errors == check(wheel_of(site), "--cpu=x86-64-v4").errors == {RULE}
    assert check(wheel_of(site), "--cpu=zen3").clean


def test_an_unknown_cpu_is_refused(sound_wheel, tmp_path):
    assert "did you mean haswell?" in usage_error("check", "--cpu=haswel", sound_wheel)
    (tmp_path / "wheelaudit.toml").write_text('cpu = "pentium"\n')
    assert "wheelaudit.toml:1" in usage_error("check", sound_wheel, cwd=tmp_path)
    assert "graviton3" in run("list", "cpus").stdout


@pytest.mark.parametrize("linking", ["-pie", "-no-pie", "-static"])
def test_a_program_is_followed_from_main(linking, site):
    tool = program(site / "demo/tool", ZSTD_LIKE + f"int main(void) {{ {AVX2} return 0; }}", "-O1", linking)
    assert emulate("x86_64", "Nehalem", tool).returncode == -signal.SIGILL
    assert check(wheel_of(site)).finding(RULE)["impact"] == "program"


@pytest.mark.parametrize(
    ("add", "errors"), [("vaddsd %xmm1, %xmm0, %xmm0", {RULE}), ("addsd %xmm1, %xmm0", set())]
)
def test_a_large_library_is_sampled_past_its_head(add, errors, site):
    functions = f".rept 1000; .balign 1024; .cfi_startproc; {add}; ret; .cfi_endproc; .endr"
    module(site, f'__asm__(".text; .fill 6 << 20, 1, 0xcc; {functions}");')
    assert check(wheel_of(site), "--cpu=x86-64").errors == errors


@pytest.mark.parametrize(("last", "errors"), [("ldaddal w0, w0, [sp]", {RULE}), ("nop", set())])
def test_start_code_is_followed_to_an_atomic_far_into_a_large_file(last, errors, site):
    hops = "b 1f; .fill 70001, 4, 0; 1: nop;" * 8
    far = f'__asm__(".arch armv8.1-a; .text; .fill 5 << 18, 4, 0; far: {hops} {last}; ret");'
    source = f'{far} __attribute__((visibility("hidden"))) void far(void); volatile int shared = 1;'
    built = module(site, f"{source} {FIRST} {{ if (shared) far(); }}", architecture="aarch64")
    assert load_on("cortex-a72", built, "aarch64") == ("SIGILL" if errors else "exact")
    assert check(wheel_of(site, "aarch64"), "--cpu=armv8.0").errors == errors


CHOOSING = "import os\nif {}:\n    from . import {} as core\nelse:\n    from . import _ext as core\n"
TRYING = "try:\n    from . import _ext_avx2\nexcept ImportError:\n    from . import _ext\n"
ASKS = "'avx2' in open('/proc/cpuinfo').read()"
VARIANTS = {
    "picked by name": ("_ext_avx2", AVX2, CHOOSING.format("os.cpu_count() > 8", "_ext_avx2"), set()),
    "picked after a test": ("_fast", AVX2, CHOOSING.format(ASKS, "_fast"), set()),
    "picked after a helper's test": ("_fast", AVX2, CHOOSING.format("good()", "_fast"), set()),
    "picked for another reason": ("_fast", AVX2, CHOOSING.format("os.cpu_count() > 8", "_fast"), {RULE}),
    "a comment is no test": (
        "_fast",
        AVX2,
        '"""AVX2 is faster."""\n# Look at /proc/cpuinfo.\n' + CHOOSING.format("os.cpu_count() > 8", "_fast"),
        {RULE},
    ),
    "named for one extension": (
        "_ext_clmul",
        CLMUL,
        CHOOSING.format("os.cpu_count() > 8", "_ext_clmul"),
        set(),
    ),
    "more than that extension": (
        "_ext_clmul",
        AVX512,
        CHOOSING.format("os.cpu_count() > 8", "_ext_clmul"),
        {RULE},
    ),
    "more than its name": ("_ext_avx2", AVX512, CHOOSING.format(ASKS, "_ext_avx2"), {RULE}),
    "always imported": ("_ext_avx2", AVX2, "from . import _ext_avx2\n", {RULE}),
    "a try is no test": ("_ext_avx2", AVX2, TRYING, {RULE}),
}


@pytest.mark.parametrize("case", VARIANTS)
def test_a_build_that_python_picks(case, site):
    name, instruction, source, errors = VARIANTS[case]
    module(site, "")
    module(site, f"int PyInit_{name}(void) {{ {instruction} return 0; }}", name=name)
    (site / "demo/__init__.py").write_text(source)
    (site / "demo/_cpu.py").write_text(f"def good():\n    return {ASKS if 'good' in source else True}\n")
    assert check(wheel_of(site), "--cpu=x86-64", "--fail-on=breakage").errors == errors


@pytest.mark.parametrize("is_tested", [True, False])
@pytest.mark.parametrize("is_linked", [True, False])
def test_the_test_may_be_in_the_binary_that_uses_a_small_library(is_linked, is_tested, site):
    kernels = library(site / "demo/libturbo.so", f"void fast(void) {{ {AVX2} }}")
    use = "fast();" if is_linked else '((void (*)(void))dlsym(dlopen("libturbo.so", 2), "fast"))();'
    condition = "has_bmi2()" if is_tested else "1"
    source = f"void fast(void), *dlopen(), *dlsym(); void work(void) {{ if ({condition}) {use} }}"
    built = module(site, ZSTD_LIKE * is_tested + source, *[kernels] * is_linked, "-ldl", rpath("$ORIGIN"))
    assert load_on("Nehalem", built) == ("exact" if is_tested else "SIGILL")
    assert check(wheel_of(site)).warnings == (set() if is_tested else {RULE})


def test_no_try_catches_an_illegal_instruction(site):
    python_module(site, f"int start(void) {{ {AVX2} return 0; }}")
    (site / "demo/__init__.py").write_text("try:\n    from . import _ext\nexcept Exception:\n    pass\n")
    emulator = [qemu("x86_64"), "-cpu", "Nehalem"]
    assert (
        import_with(python_of("3.12"), site, code="import demo", through=emulator).returncode
        == -signal.SIGILL
    )
    finding = check(wheel_of(site)).finding(RULE)
    assert (finding["impact"], finding["breaks"]) == ("import", ["demo"])


@pytest.mark.parametrize(("instruction", "errors"), [(AVX2, set()), (AVX512, {RULE})])
def test_a_build_under_hwcaps_may_use_its_level(instruction, errors, site):
    plain = library(site / "demo/libleaf.so.1", FIRST + "{}")
    library(site / "demo/glibc-hwcaps/x86-64-v3/libleaf.so.1", f"{FIRST} {{ {instruction} }}")
    module(site, "", plain, rpath("$ORIGIN"))
    assert check(wheel_of(site), "--cpu=x86-64").errors == errors


@pytest.mark.release_only  # qemu cannot map a sanitizer's shadow memory
def test_a_profile_records_the_cpu_and_an_option_overrides_it(site, tmp_path):
    module(site, at_start(AVX2))
    wheel, profile = wheel_of(site), tmp_path / "old.json"
    subprocess.run(
        [qemu("x86_64"), "-cpu", "Nehalem", ROOT / "build/release/wheelaudit", "host", "-o", profile],
        check=True,
    )
    recorded = json.loads(profile.read_text())
    assert (recorded["cpu_level"], "SSE4.2" in recorded["cpu_extensions"]) == (2, True)
    target = ["--target", profile, "--python-version=3.12"]
    assert check(wheel, *target).errors == {RULE}
    assert check(wheel, *target, "--cpu=haswell").clean


def test_an_image_has_no_cpu_until_one_is_named(site, tmp_path):
    module(site, at_start(AVX2), "-Wl,-z,x86-64-v3")
    wheel, root = wheel_of(site), sysroot("2.17")
    profile = json.loads(run("host", "--root", root).stdout)
    assert (profile["cpu_level"], profile["cpu_extensions"]) == (1, None)
    audit = check(wheel, "--target", root)
    assert (audit.status, audit.warnings) == (0, {RULE, "isa-level"})
    run("host", "--root", root, "--cpu=nehalem", "-o", tmp_path / "old.json")
    assert check(wheel, "--target", tmp_path / "old.json").errors == {RULE, "isa-level"}
    assert check(wheel, "--target", root, "--cpu=zen2").clean


def test_a_profile_of_the_first_release_gives_its_level(site):
    target = ["--target", ROOT / "tests/samples/profile-1.json"]
    module(site, at_start(AVX2))
    assert RULE not in check(wheel_of(site), *target).rules()
    module(site, at_start(AVX512))
    assert "that the CPU of sample lacks" in check(wheel_of(site), *target).finding(RULE)["message"]


def test_diff_fails_on_a_raised_level_or_a_new_extension(tmp_path):
    def release(version, body):
        module(tmp_path / version / "site", at_start(body))
        return wheel_of(tmp_path / version / "site", version=version)

    plain, avx, avx2 = release("1", ""), release("2", '__asm__("vzeroupper");'), release("3", AVX2)
    raised = run("diff", plain, avx)
    assert (raised.returncode, "needs an x86-64-v3 CPU, where it needed x86-64-v1" in raised.stdout) == (
        1,
        True,
    )
    added = run("diff", avx, avx2)
    assert (added.returncode, "needs a CPU with AVX2" in added.stdout) == (1, True)
    assert run("diff", avx2, plain).returncode == run("diff", avx2, avx).returncode == 0


@pytest.mark.parametrize(("test", "level"), [("has_avx512f", "x86-64-v3"), ("has_bmi2", "x86-64-v4")])
def test_kernels_of_a_file_that_asks_for_avx512(site, test, level):
    kernels = "".join(
        f"double f{n}(double x) {{ {AVX512 * (n % 3 == 0)} return x * x + {n}.5; }}\n" for n in range(48)
    )
    module(site, ZSTD_LIKE.replace("has_bmi2", test) + kernels, "-march=haswell")
    assert check(wheel_of(site)).finding(RULE)["details"]["level"] == level
