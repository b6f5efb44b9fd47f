"""--python-path lays folders over an environment, as a module system does with PYTHONPATH."""

import sys

import pytest

from support.installations import distribution, installed, outcomes
from support.program import check, usage_error
from support.tools import succeeds
from support.wheels import unpack

PRELOAD = "ctypes.CDLL(os.path.join(LIB, 'liba.so.1'), ctypes.RTLD_GLOBAL)"


@pytest.fixture
def layers(tmp_path):
    """app works with release 2 of base."""
    files = {"app/__init__.py": "import base\nfrom . import _ext", "app/_ext.so": "uses a"}
    distribution(tmp_path / "app", "app", files, "base>=2")
    distribution(tmp_path / "old", "base", {"base/__init__.py": ""})
    files = {"base/__init__.py": PRELOAD, "base/lib/liba.so.1": "liba.so.1"}
    distribution(tmp_path / "new", "base", files, version="2.0")
    return {name: str(installed(tmp_path / name)) for name in ["app", "old", "new"]}


@pytest.mark.parametrize(
    ("path", "works"), [("new", True), ("old", False), ("new old", True), ("old new", False)]
)
def test_the_first_folder_with_a_project_wins(layers, path, works):
    folders = [layers[name] for name in path.split()]
    real = {"PYTHONPATH": ":".join([*folders, layers["app"]])}
    assert succeeds(sys.executable, "-BS", "-c", "import app", env=real) == works
    for options in [["--python-path", ":".join(folders)], [f"--python-path={each}" for each in folders]]:
        audit = check(layers["app"], *options)
        assert (audit.status, outcomes(audit)["app"]) == (not works, "works" if works else "fails")
        assert bool(audit.findings("requirement-unmet")) != works


@pytest.mark.parametrize(("own", "layer", "status"), [("old", "new", 0), ("new", "old", 1)])
def test_a_folder_comes_before_the_environments_own_project(tmp_path, layers, own, layer, status):
    wheel = next((tmp_path / own).iterdir())
    wheel.rename(tmp_path / "app" / wheel.name)
    site = installed(tmp_path / "app")
    assert (check(site).status, check(site, "--python-path", layers[layer]).status) == (1 - status, status)


def test_an_entry_that_is_no_folder(layers, tmp_path):
    audit = check(layers["app"], f"--python-path=/absent::{layers['new']}:")
    assert (audit.status, "/absent: no such folder" in audit.stderr) == (0, True)
    archive = next((tmp_path / "new").iterdir())
    assert "only folders are read" in usage_error("check", layers["app"], "--python-path", archive)


@pytest.mark.parametrize(("python", "works"), [("312", True), ("311", False)])
@pytest.mark.parametrize("is_empty", [True, False])
def test_a_folder_that_was_built_for_another_python(tmp_path, is_empty, python, works):
    module = f"base/_ext.cpython-{python}-x86_64-linux-gnu.so"
    distribution(tmp_path / "base", "base", {"base/__init__.py": "from . import _ext", module: "sound"})
    layer, venv = installed(tmp_path / "base"), tmp_path / "venv"
    assert succeeds(sys.executable, "-m", "venv", "--without-pip", venv)
    if not is_empty:
        unpack(distribution(tmp_path / "own", "own", {"own.py": ""}), venv / "lib/python3.12/site-packages")
    assert succeeds(venv / "bin/python", "-Bc", "import base", env={"PYTHONPATH": str(layer)}) == works
    audit = check(venv, "--python-path", layer)
    assert (audit.status, outcomes(audit)["base"]) == (not works, "works" if works else "fails")
