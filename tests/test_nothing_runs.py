"""The helpers run no code from the working folder, or from what is audited."""

import os
import shutil
import sys
from pathlib import Path

import pytest

from support.program import check, run
from support.wheels import pure_wheel

MODULES = ["sitecustomize", "usercustomize", "readme_renderer", "_manylinux", "optparse"]
TOOLS = Path(sys.executable).parent


@pytest.fixture
def wheel(tmp_path):
    """Only Python can judge its description."""
    return pure_wheel(tmp_path / "dist", metadata="\nTitle\n=====\n\n*text*\n")


def plant(folder, marks):
    """Gives a function that says which of the planted files have run."""
    folder.mkdir(exist_ok=True)
    marks.mkdir()
    for name in MODULES:
        (folder / f"{name}.py").write_text(f"open('{marks}/{name}', 'w').close()\n")
    (folder / "hook.pth").write_text(f"import os; open('{marks}/hook', 'w').close()\n")
    return lambda: {path.name for path in marks.iterdir()}


def plant_programs(folder, marks):
    for name in ["python3", "pip"]:
        (folder / name).unlink(missing_ok=True)
        (folder / name).write_text(f"#!/bin/sh\n: >{marks}/{name}\n")
        (folder / name).chmod(0o755)


def use_every_helper(tmp_path, wheel, *inputs, **options):
    # The marker keeps the index from mattering, and a proxy that is not there from being reached.
    (tmp_path / "pins.txt").write_text("a==1.0; os_name == 'nt'")
    options["env"] |= {"PIP_PROXY": "http://127.0.0.1:1"}
    return check(
        "--upload", "--target=host", "--retries=0", wheel, *inputs, "-r", tmp_path / "pins.txt", **options
    )


@pytest.mark.parametrize("entry", ["", ".", "{folder}", "../work"])
def test_the_working_folder(tmp_path, wheel, entry):
    has_run = plant(folder := tmp_path / "work", tmp_path / "marks")
    plant_programs(folder, tmp_path / "marks")
    env = {"PYTHONPATH": f"{entry.format(folder=folder)}:/absent", "PATH": f":.:{TOOLS}"}
    audit = use_every_helper(tmp_path, wheel, cwd=folder, env=env)
    assert (has_run(), audit["unaudited"], audit.document["targets"][0]["python"][:4]) == (set(), [], "3.12")


def test_a_folder_on_pythonpath_elsewhere_is_the_sites_own(tmp_path, wheel):
    has_run = plant(tmp_path / "site", tmp_path / "marks")
    run("check", "--target=host", wheel, cwd=wheel.parent, env={"PYTHONPATH": tmp_path / "site"})
    assert has_run() == {"_manylinux"}


def test_an_active_venv_that_is_audited(tmp_path, wheel, venv):
    site = venv / "lib/python3.12/site-packages"
    has_run = plant(site, tmp_path / "marks")
    env = {"PATH": f"{venv / 'bin'}:{os.environ['PATH']}", "VIRTUAL_ENV": venv}
    for audited, more in [(venv, {}), (site, {}), (venv, {"PYTHONPATH": site})]:
        audit = use_every_helper(tmp_path, wheel, audited, env=env | more)
        assert (has_run(), audit.document["targets"][0]["python"][:4]) == (set(), "3.12")
    run("check", "--target=host", wheel, env=env)
    assert has_run() == {"_manylinux"}
    shutil.rmtree(tmp_path / "marks")
    (tmp_path / "marks").mkdir()
    plant_programs(venv / "bin", tmp_path / "marks")
    use_every_helper(tmp_path, wheel, venv, env=env)
    assert has_run() == set()
