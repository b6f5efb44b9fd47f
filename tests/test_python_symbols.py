"""What each CPython exports, and which modules free-threaded Python can use."""

import shutil

import pytest

from support.compilers import extension, library, rpath
from support.crashes import import_with, python_module, python_of
from support.program import check
from support.wheels import pack

RULE = "python-abi-mismatch"
PLATFORM = "manylinux2014_x86_64"


def using(symbol):
    return f"""void wanted(void) __asm__("{symbol}"); void *volatile kept = wanted;
        int start(void) {{ return 0; }}"""


@pytest.mark.parametrize(
    ("symbol", "history"),
    [
        ("PyDict_GetItemWithError", None),
        ("PyDict_GetItemRef", "added in 3.13"),
        ("_PyGen_Send", "last in 3.9"),
        ("PyInt_FromLong", "last in 2.7"),
        ("_Py_DecRefShared", "added in 3.13t"),
    ],
)
def test_the_table_agrees_with_a_real_import(symbol, history, site):
    python_module(site, using(symbol))
    done = import_with(python_of("3.12"), site)
    assert (f"undefined symbol: {symbol}" in done.stderr, done.returncode != 0) == (bool(history),) * 2
    findings = check(pack(site)).findings(RULE)
    assert [(each["severity"], each["evidence"]) for each in findings] == [
        ("error", [f"{symbol} ({history})"])
    ] * bool(history)


def test_a_bundled_library_may_use_or_supply_a_symbol(site):
    user = library(site / "demo/libuser.so", using("PyDict_GetItemRef"))
    python_module(site, "int start(void);", user, rpath("$ORIGIN"))
    assert check(pack(site)).finding(RULE)["member"] == "demo/libuser.so"
    shim = library(site / "demo/libshim.so", "int PyDict_GetItemRef(void) { return 0; }")
    python_module(site, "int start(void);", user, shim, rpath("$ORIGIN"))
    assert import_with(python_of("3.12"), site).returncode == 0
    assert check(pack(site)).clean


def test_a_name_of_no_cpython_is_a_warning_unless_the_wheel_defines_it(site):
    python_module(site, using("PyWidget_New"))
    assert check(pack(site)).warnings == {RULE}
    library(site / "demo/libwidgets.so", "int PyWidget_New(void) { return 0; }")
    assert check(pack(site)).clean


def test_a_symbol_that_came_in_a_patch_release(site):
    python_module(site, using("_PyErr_SetLocaleString"))
    assert "added in 3.12.9" in check(pack(site)).finding(RULE)["message"]
    assert check(pack(site)).status == 0
    assert check(pack(site), "--target=rhel-9", "--python-version=3.12.1").errors == {RULE}
    assert check(pack(site, metadata="Requires-Python: >=3.12.9\n")).clean


def test_free_threaded_python_has_its_own_symbols(site):
    python_module(site, using("_Py_DecRefShared"))
    assert check(pack(site, f"cp314-cp314t-{PLATFORM}")).clean
    assert "only free-threaded" in check(pack(site, f"cp314-cp314-{PLATFORM}")).finding(RULE)["message"]


def test_each_python_of_a_wide_tag_counts(site):
    python_module(site, using("PyType_GetName"))
    wheel = pack(site, f"py3-none-{PLATFORM}", metadata="Requires-Python: >=3.10,<3.13\n")
    audit = check(wheel)
    assert (audit.status, audit.finding(RULE)["details"]["pythons"]) == (0, ["3.10"])
    assert check(wheel, "--target=rhel-9", "--python-version=3.10").errors == {RULE}
    assert check(wheel, "--target=rhel-9", "--python-version=3.11").clean


@pytest.mark.parametrize(
    ("symbol", "errors"), [("PyIter_Send", set()), ("_PyGen_Send", {"symbol-undefined"})]
)
def test_a_plain_suffix_in_an_environment(symbol, errors, site, venv):
    python_module(site, using(symbol))
    shutil.copytree(site, next(venv.glob("lib/*/site-packages")), dirs_exist_ok=True)
    (next(venv.glob("lib/*/site-packages")) / "demo-1.0.dist-info").mkdir()
    assert (import_with(venv / "bin/python").returncode != 0) == bool(errors)
    assert check(venv).errors & {RULE, "symbol-undefined"} == errors


@pytest.mark.parametrize(
    ("tag", "metadata", "warns"),
    [
        ("cp314-none", "", True),
        ("py3-none", "Requires-Python: >=3.9\n", True),
        ("py3-none", "Requires-Python: >=3.9,<3.13\n", False),
        ("cp312-none", "", False),
        ("cp314-cp314", "", False),
    ],
)
def test_the_abi_tag_none_reaches_free_threaded_python(tag, metadata, warns, site):
    python_module(site, "int start(void) { return 0; }")
    assert check(pack(site, f"{tag}-{PLATFORM}", metadata=metadata)).warnings == ({RULE} if warns else set())


def test_on_a_target_its_python_decides(site):
    python_module(site, "int start(void) { return 0; }")
    wheel = pack(site, f"cp314-none-{PLATFORM}")
    assert check(wheel, "--target=rhel-9", "--python-version=3.14t").errors == {RULE}
    assert check(wheel, "--target=rhel-9", "--python-version=3.14").clean


@pytest.mark.parametrize(
    ("symbol", "tag", "suffix"),
    [
        ("pypy_carefully_make_gil", "pp311-pypy311_pp73", "pypy311-pp73-x86_64-linux-gnu"),
        ("GraalPy_SIZE", "graalpy312-graalpy250_312_native", "graalpy250-312-native-x86_64-linux"),
    ],
)
def test_another_pythons_own_symbols(site, symbol, tag, suffix):
    built = extension(site, calls=symbol)
    assert check(pack(site)).errors == {"symbol-undefined"}
    built.rename(built.with_name(f"_ext.{suffix}.so"))
    assert check(pack(site, f"{tag}-manylinux2014_x86_64")).clean
