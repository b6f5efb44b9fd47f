"""The manual's recipe for cibuildwheel, as cibuildwheel itself reads it."""

import dataclasses
import re

import pytest
from cibuildwheel.options import CommandLineArguments, Options

from support.tools import ROOT


@pytest.mark.parametrize(
    ("build", "wheel"),
    [
        ("cp312-manylinux_x86_64", "wheelaudit.whl"),
        ("cp312-musllinux_x86_64", "wheelaudit-musllinux.whl"),
        ("cp312-manylinux_aarch64", None),
    ],
)
def test_it_adds_to_the_projects_own_steps_and_only_on_x86_64(tmp_path, build, wheel):
    recipe = re.search(
        r"## cibuildwheel.*?```toml\n(.*?)```", (ROOT / "docs/pipelines.md").read_text(), re.DOTALL
    )[1]
    (tmp_path / "pyproject.toml").write_text(f'[tool.cibuildwheel]\nbefore-all = "make libraries"\n{recipe}')
    arguments = dataclasses.replace(CommandLineArguments.defaults(), package_dir=tmp_path)
    options = Options("linux", arguments, env={}).build_options(build)
    steps = [options.repair_command, *options.audit_command, *options.audit_requires]
    assert ["wheelaudit" in step for step in steps] == [bool(wheel)] * 3
    added = f" && pipx install '{{project}}/tools/{wheel}[repair]'" if wheel else ""
    assert options.before_all == "make libraries" + added
