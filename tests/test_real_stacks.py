"""A published research stack for Python 3.11, beside real imports, pip and apt."""

import shutil

import pytest

import debian_packages
from support.minimal_root import minimal_root, python_with
from support.program import check, run
from support.stacks import findings, picked, picked_by_pip, platforms, stack, unmet, unmet_for_pip
from support.tools import DEPS, output, published, succeeds, table

pytestmark = pytest.mark.slow

FILES = {row["file"].split("-")[0]: row["file"] for row in table("stack")}


def wheels(names):
    return [published(FILES[name]) for name in names.split()]


def on_the_root(root=None):
    return ["--target", root or minimal_root(), "--python-version=3.11"]


def test_casadi_and_ortools_clash_in_the_order_that_is_told():
    both = wheels("casadi ortools")
    [(name, clash)] = findings(stack(*both, *on_the_root()), "library-clash")
    assert (name, clash["details"]["other"], clash["details"]["library"]) == (
        "ortools",
        "casadi",
        "libhighs.so.1",
    )
    casadi = "import casadi; casadi.load_conic('highs')"
    ortools = "import ortools.linear_solver._pywraplp"
    with python_with(both + wheels("numpy"), minimal_root()) as error_of:
        assert error_of(f"{ortools}; {casadi}") is None
        assert error_of(f"{casadi}; {ortools}").endswith(clash["details"]["loader_says"])


def test_the_scientific_stack_has_no_clash():
    audit = stack(*wheels("numpy scipy h5py pandas scikit_learn"), *on_the_root())
    assert (len(audit.results), findings(audit, "library-clash"), findings(audit, "static-tls")) == (
        5,
        [],
        [],
    )


def test_the_listed_packages_mend_the_imports():
    needy = wheels("lightgbm gmsh numpy scipy narwhals")
    [to_do] = stack(*needy, *on_the_root()).document["to_do"]
    assert {name for each in to_do["libraries"] for name in each["mends"]} == {"gmsh", "lightgbm"}
    with python_with(needy, minimal_root()) as error_of:
        assert "libgomp.so.1" in error_of("import lightgbm")
        assert "libGLU.so.1" in error_of("import gmsh")
    packages = to_do["command"].removeprefix("apt-get install ").split()
    installed = debian_packages.with_dependencies(DEPS / "debian/apt-bookworm-amd64", packages)
    mended = minimal_root("mended-root", *installed)
    with python_with(needy, mended) as error_of:
        assert error_of("import lightgbm, gmsh") is None
    assert stack(*needy, *on_the_root(mended)).document["to_do"] == []


def test_mpi4py_takes_the_mpi_of_its_stack():
    both = [*wheels("mpi4py"), published("mpich-5.0.2")]
    assert (stack(both[0], *on_the_root()).status, stack(*both, *on_the_root()).errors) == (1, set())


def test_fifty_wheels_fit_on_a_screen():
    done = run("check", "--stack", *wheels(" ".join(FILES)), *on_the_root())
    lines = done.stdout.splitlines()
    assert (done.returncode, len(FILES) >= 50, len(lines) <= 60) == (1, True, True), done.stdout
    errors, warnings = (sum(line.startswith(f"{kind}[") for line in lines) for kind in ["error", "warning"])
    assert f"3 failed ({errors} errors, {warnings} warnings)" in lines[-1]
    assert "requirement-unmet" not in done.stdout


def test_a_real_environment_agrees_with_pip_check(venv):
    def change(verb, *packages):
        output("uv", "pip", verb, "--cache-dir", DEPS / "uv", "--python", venv, *packages)

    numpy = published("numpy-2.5.5-cp312-cp312-manylinux_2_27_x86_64")
    change(
        "install",
        "--no-deps",
        numpy,
        published("scipy-1.18.1-cp312"),
        *wheels("sympy mpmath rich pygments markdown_it_py mdurl"),
    )
    assert unmet(check(venv)) == unmet_for_pip(venv) == set()
    change("install", "--no-deps", published("numpy-1.26.4"))
    change("uninstall", "mpmath")
    assert unmet(check(venv)) == unmet_for_pip(venv) == {("scipy", "numpy"), ("sympy", "mpmath")}
    change("uninstall", "numpy", "mdurl")
    audit = check(venv)
    assert (
        unmet(audit)
        == unmet_for_pip(venv)
        == {("scipy", "numpy"), ("sympy", "mpmath"), ("markdown-it-py", "mdurl")}
    )
    for _, finding in findings(audit, "requirement-unmet"):
        assert finding["severity"] == "error"
        assert not succeeds(venv / "bin/python", "-c", f"import {finding['breaks'][0]}")


@pytest.mark.parametrize("python", ["3.11", "3.12"])
def test_the_picks_among_published_wheels_are_those_of_pip(tmp_path, python):
    house = tmp_path / "house"
    house.mkdir()
    names = [
        "numpy-1.26.4",
        "numpy-2.5.5-cp312-cp312-manylinux_2_27_x86_64",
        FILES["numpy"],
        "mpi4py-4.1.0",
        FILES["mpi4py"],
        "lightgbm-3.3.1",
        FILES["lightgbm"],
    ]
    for name in names:
        shutil.copy(published(name), house)
    audit = stack(house, f"--python-version={python}", "--target=rhel-8")
    options = ["--no-deps", f"--python-version={python}", *platforms(28)]
    assert picked(audit) == picked_by_pip(house, ["numpy", "mpi4py", "lightgbm"], *options)
