"""A library that cannot be read excuses only the symbols that it could define."""

import pytest

from support.compilers import extension, leaf, library, runpath
from support.loaders import dlopen
from support.program import check
from support.tools import DEPS, ROOT, old_libstdcxx, output
from support.wheels import pack

RULE = "symbol-undefined"
OLD, NEW = "_ZN4core6verifyEi", "_ZN4core6verifyEj"
FROM_GCC_11 = "_ZSt28__throw_bad_array_new_lengthv"
FROM_THE_START = "_ZSt17__throw_bad_allocv"
EL8 = "cp312-cp312-manylinux_2_28_x86_64"


def stub(folder, name):
    """What is linked with it gets its name, and no versions."""
    return library(folder / name, "")


@pytest.mark.parametrize("absent", ["libcuda.so.1", "libcudart.so.12", "libcudnn.so.9", "libmpi.so.40"])
@pytest.mark.parametrize("defined", [OLD, NEW])
def test_an_add_on_for_another_release_of_its_requirement(site, tmp_path, absent, defined):
    core = leaf(tmp_path / "core/core/libcore.so", name=defined)
    driver = stub(tmp_path / "machine", absent)
    module = extension(site, core, driver, runpath("$ORIGIN/../core"), calls=OLD)
    wheels = [pack(site, metadata="Requires-Dist: core\n"), pack(tmp_path / "core", name="core")]
    loads = dlopen(module, library_path=[core.parent, driver.parent]).loads
    assert loads == (defined == OLD)
    audit = check("--stack", *wheels)
    assert audit.errors == (set() if loads else {RULE}), audit
    assert loads or audit.finding(RULE)["culprit"] == "core"


@pytest.mark.parametrize(("defined", "errors"), [(OLD, set()), (NEW, {RULE})])
def test_a_stack_is_judged_as_it_is_though_it_breaks_a_pin(site, tmp_path, defined, errors):
    core = leaf(tmp_path / "core/core/libcore.so", name=defined)
    extension(site, core, runpath("$ORIGIN/../core"), calls=OLD)
    wheels = [pack(site, metadata="Requires-Dist: core==2.0\n"), pack(tmp_path / "core", name="core")]
    assert check("--stack", *wheels).errors == errors | {"requirement-unmet"}


@pytest.mark.parametrize(
    ("absent", "symbol", "is_excused"),
    [
        ("libcuda.so.1", "cuInit", True),
        ("libcuda.so.1", "leaf", False),
        ("libcuda.so.1", FROM_GCC_11, False),
        ("libcudnn.so.9", "_ZN5cudnn7backend4initEv", True),
        ("libhipblas.so.2", FROM_GCC_11, True),
        ("libhipblas.so.2", OLD, False),
        ("libGL.so.1", "glClear", True),
        ("libGL.so.1", "leaf", False),
    ],
)
def test_what_a_library_of_the_site_may_define(site, tmp_path, absent, symbol, is_excused):
    extension(site, stub(tmp_path, absent), stub(tmp_path, "libstdc++.so.6"), calls=symbol)
    assert check(pack(site, EL8)).errors == (set() if is_excused else {RULE})


@pytest.mark.parametrize(("opened", "errors"), [("libcuda.so.1", {RULE}), ("libother.so.1", set())])
def test_what_python_opens_globally_must_be_able_to_define_it(site, opened, errors):
    extension(site, calls=OLD)
    opening = f"import ctypes\nctypes.CDLL('{opened}', ctypes.RTLD_GLOBAL)\nfrom . import _ext\n"
    (site / "demo/__init__.py").write_text(opening)
    assert check(pack(site)).errors == errors


@pytest.mark.slow
@pytest.mark.parametrize("symbol", [FROM_GCC_11, FROM_THE_START])
def test_a_symbol_of_libstdcxx_without_a_version(site, tmp_path, symbol):
    module = extension(site, stub(tmp_path, "libstdc++.so.6"), calls=symbol)
    wheel, newest = pack(site, EL8), DEPS / "build/lib"
    loads = dlopen(module, "2.28", [old_libstdcxx("8.5"), newest]).loads
    assert (loads, dlopen(module, "2.34", [newest]).loads) == (symbol == FROM_THE_START, True)
    assert check(wheel, "--target=rhel-8", "--target=rhel-9")["targets"] == {
        "rhel-8": "pass" if loads else "fail",
        "rhel-9": "pass",
    }
    audit = check(wheel)
    assert audit.errors == (set() if loads else {RULE})
    if not loads:
        assert "came with GLIBCXX_3.4.29" in audit.finding(RULE)["message"]
        assert audit["lowest_tag"] == "manylinux_2_34_x86_64"


@pytest.mark.slow
def test_the_table_of_gcc_holds_what_an_old_libstdcxx_does():
    rows = [line.split("\t") for line in (ROOT / "policies/gcc-symbols.tsv").read_text().splitlines()]
    listed = {}
    for name, home, versions in (row for row in rows if len(row) == 3):
        own = [each.removeprefix("x86_64=") for each in versions.split() if each.startswith("x86_64=")]
        listed[name, home] = (own or versions.split())[0]
    symbols = output("llvm-nm-22", "-Dj", "--defined-only", old_libstdcxx("8.5") / "libstdc++.so.6").split()
    real = {}
    for name, _, version in (each.replace("@@", "@").partition("@") for each in symbols):
        # This build lets two instances of std::swap out, which no program imports.
        if name.startswith("_") and version and not name.startswith("_ZSt4swap"):
            real.setdefault(name, set()).add(version)
    assert len(real) > 5000
    assert {name for name, versions in real.items() if listed.get((name, "c++")) not in versions} == set()


@pytest.mark.parametrize(
    ("requirement", "code", "severity"),
    [
        ("foo-rt", "import foo_rt", "note"),
        ("acme-foo-rt", "import foo_rt", "note"),
        ("acme-foo-rt", "", "warning"),
        ("python-foo-rt", "import foo_rt", "error"),
        ("unrelated", "import foo_rt", "error"),
    ],
)
def test_a_requirement_may_have_its_makers_name_before_the_librarys(
    site, tmp_path, requirement, code, severity
):
    extension(site, leaf(tmp_path / "libfoo_rt.so"), calls="leaf")
    (site / "demo/__init__.py").write_text(f"{code}\nfrom . import _ext\n")
    audit = check(pack(site, metadata=f"Requires-Dist: {requirement}\n"))
    assert [each["severity"] for each in audit["findings"] if each["rule"].startswith("library")] == [
        severity
    ]


@pytest.mark.parametrize(("name", "is_unknown"), [("libgomp.so.1", True), ("libown.so.1", False)])
def test_a_copy_out_of_reach_does_not_settle_what_a_target_has(site, tmp_path, name, is_unknown):
    spare = leaf(site / "demo/other" / name)
    module = extension(site, spare, calls="leaf")
    (site / "demo/__init__.py").write_text("from . import _ext\n")
    wheel = pack(site)
    assert dlopen(module, library_path=[leaf(tmp_path / "system" / name).parent]).loads
    audit = check(wheel, "--target=ubuntu-22.04")
    assert (audit["unknown"], audit.status) == (is_unknown, not is_unknown)
    assert check(wheel).errors == {"library-unreachable"}


@pytest.mark.parametrize(
    ("call", "absent", "severity"),
    [
        ("libcore.load_library()", "liblogger2.so", "warning"),
        ("libcore.load_library()", "libgomp.so.1", "error"),
        ("libcore.start()", "liblogger2.so", "error"),
    ],
)
def test_a_requirement_that_loads_its_libraries_may_bring_what_they_need(
    site, tmp_path, call, absent, severity
):
    extension(site, leaf(tmp_path / absent), calls="leaf")
    leaf(site / "demo/libplugin.so", tmp_path / absent, name="plug")
    (site / "demo/__init__.py").write_text(f"import libcore\n{call}\nfrom . import _ext\n")
    audit = check(pack(site, metadata="Requires-Dist: libcore\n"))
    assert {each["severity"] for each in audit["findings"] if each["rule"].startswith("library")} == {
        severity
    }
