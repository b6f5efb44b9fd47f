"""Installed environments, each confirmed by an import."""

import re
import shutil
import sys

import pytest

from support.compilers import PYTHON_HEADERS, leaf, library
from support.program import check
from support.tools import output, published, succeeds
from support.wheels import pack, pure_wheel, unpack

MODULE = """#include <Python.h>
static PyModuleDef module = {PyModuleDef_HEAD_INIT, "_ext"};
PyMODINIT_FUNC PyInit__ext(void) { return PyModule_Create(&module); }
"""
OWN = "_ext.cpython-312-x86_64-linux-gnu.so"


def install(wheel, venv):
    return unpack(wheel, venv / "lib/python3.12/site-packages")


def imports(venv, module):
    return succeeds(venv / "bin/python", "-c", f"import {module}")


@pytest.mark.parametrize(
    ("name", "source", "errors"),
    [
        (OWN, MODULE, set()),
        (OWN.replace("312", "311"), MODULE, {"python-abi-mismatch"}),
        (OWN, MODULE.replace("PyInit__ext", "PyInit_other"), {"python-abi-mismatch"}),
        (
            OWN,
            MODULE + "int PyDict_GetItemRef(); int get(void) { return PyDict_GetItemRef(); }",
            {"symbol-undefined"},
        ),
    ],
    ids=["sound", "suffix", "entry point", "newer API"],
)
def test_a_module_must_fit_the_environments_python(site, venv, name, source, errors):
    library(site / "demo" / name, source, PYTHON_HEADERS)
    install(pack(site), venv)
    assert (check(venv).errors, imports(venv, "demo._ext")) == (errors, not errors)


def test_a_folder_shared_by_all_pythons_names_none(site, tmp_path):
    library(site / "demo" / OWN, MODULE, PYTHON_HEADERS)
    assert check(unpack(pack(site), tmp_path / "python3/dist-packages")).clean


def test_a_python_that_is_gone(venv):
    assert check(venv).clean
    (venv / "bin/python").unlink()
    assert check(venv).errors == {"environment-broken"}
    (venv / "bin/python").symlink_to("/apps/removed/bin/python")
    assert "/apps/removed/bin/python" in check(venv).finding("environment-broken")["message"]


def test_a_copy_of_a_python_whose_installation_is_gone(tmp_path):
    output(sys.executable, "-m", "venv", "--copies", "--without-pip", venv := tmp_path / "venv")
    assert check(venv).errors == set()
    settings = venv / "pyvenv.cfg"
    settings.write_text(re.sub("home = .*", "home = /apps/removed/bin", settings.read_text()))
    assert "/apps/removed/bin/python3.12" in check(venv).finding("environment-broken")["message"]


def test_a_python_that_has_moved_to_another_release(tmp_path, venv):
    wheel = pure_wheel(tmp_path)
    install(wheel, venv)
    assert (check(venv).clean, imports(venv, "demo")) == (True, True)
    (venv / "lib/python3.12").rename(venv / "lib/python3.11")
    message = "it is Python 3.12 now, but demo was installed for Python 3.11"
    assert (check(venv).finding("environment-broken")["message"], imports(venv, "demo")) == (message, False)
    # Elsewhere, the link may lead to another Python.
    assert check(venv, "--target=rhel-9", "--python-version=3.11")["unknown"]
    assert check(venv, "--target=rhel-9", "--python-version=3.12").errors == {"environment-broken"}
    # `venv --upgrade` adds a folder for the new release, and leaves the packages in the old one.
    (venv / "lib/python3.12/site-packages").mkdir(parents=True)
    assert (check(venv).errors, imports(venv, "demo")) == ({"environment-broken"}, False)
    install(wheel, venv)
    assert (check(venv).clean, imports(venv, "demo")) == (True, True)


def test_a_binary_that_was_patched_is_a_warning_and_one_that_was_cut_an_error(site, venv):
    library(site / "demo" / OWN, MODULE, PYTHON_HEADERS)
    module = install(pack(site), venv) / "demo" / OWN
    output("patchelf", "--set-rpath", "$ORIGIN", module)
    assert (check(venv).status, check(venv).warnings, imports(venv, "demo._ext")) == (
        0,
        {"record-mismatch"},
        True,
    )
    module.write_bytes(module.read_bytes()[:5000])
    assert "record-mismatch" in check(venv).errors


def test_record_is_left_to_a_package_manager(tmp_path, venv):
    installed = install(pure_wheel(tmp_path), venv)
    (installed / "demo/__init__.py").write_text("# patched")
    assert check(venv).errors == {"record-mismatch"}
    (venv / "conda-meta").mkdir()
    assert check(venv).clean
    (installed / "demo-1.0.dist-info/INSTALLER").write_text("pip\n")
    assert check(venv).errors == {"record-mismatch"}


def test_a_library_that_python_code_takes_from_the_prefix(site, tmp_path, venv):
    for mpi in ["libmpi.so.12", "libmpi.so.40"]:
        library(site / f"demo/_ext.mpi{mpi[-2:]}.so", MODULE, PYTHON_HEADERS, leaf(tmp_path / mpi))
    (site / "demo/__init__.py").write_text(
        "import ctypes, sys; ctypes.CDLL(sys.prefix + '/lib/libmpi.so.12')"
    )
    installed = install(pack(site), venv)
    opens = f"demo, ctypes; ctypes.CDLL('{installed}/demo/_ext.mpi12.so')"
    assert (check(venv).errors, imports(venv, opens)) == ({"library-missing"}, False)
    shutil.copy(tmp_path / "libmpi.so.12", venv / "lib")
    assert (check(venv).errors, imports(venv, opens)) == (set(), True)


@pytest.mark.slow
@pytest.mark.release_only
def test_a_real_environment(venv):
    wheels = [published("numpy-2.5.5-cp312-cp312-manylinux_2_27_x86_64"), published("scipy-1.18.1-cp312")]
    output("uv", "pip", "install", "--no-cache", "--no-index", "--python", venv, *wheels)
    imports = [venv / "bin/python", "-c", "import scipy.linalg"]
    audit = check(venv)
    assert (audit.status, audit["kind"], succeeds(*imports)) == (0, "environment", True), audit
    bundled = next(venv.rglob("scipy.libs/libscipy_openblas*"))
    bundled.write_bytes(bundled.read_bytes()[:100_000])
    audit = check(venv)
    assert (audit.errors, succeeds(*imports)) == ({"elf-corrupt", "record-mismatch"}, False)
    assert {each["name"]: each["verdict"] for each in audit["distributions"]} == {
        "numpy": "pass",
        "scipy": "fail",
    }
    bundled.unlink()
    assert (check(venv).errors, succeeds(*imports)) == ({"library-missing", "record-mismatch"}, False)
