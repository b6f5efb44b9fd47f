import os

import pytest

from support.servers import Server
from support.tools import ROOT, output


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport():
    """In CI every tool can be had, so a skip is a failure."""
    report = yield
    if report.skipped and os.environ.get("CI"):
        report.outcome, report.longrepr = "failed", f"skipped in CI: {report.longrepr[2]}"
    return report


@pytest.fixture
def site(tmp_path):
    """A folder that stands for site-packages."""
    return tmp_path / "site"


@pytest.fixture
def house(tmp_path):
    """A folder of wheels."""
    return tmp_path / "house"


@pytest.fixture
def server(tmp_path):
    with Server(tmp_path / "served") as started:
        yield started


@pytest.fixture(scope="session")
def sound_wheel():
    return ROOT / "testdata/sound-1.0-cp312-cp312-manylinux2014_x86_64.whl"


@pytest.fixture(scope="session")
def false_wheel():
    return ROOT / "testdata/false_tag-1.0-cp312-cp312-manylinux2014_x86_64.whl"


@pytest.fixture
def venv(tmp_path):
    output(
        "uv", "venv", "--quiet", "--no-project", "--python", ROOT / ".deps/test/bin/python", tmp_path / "venv"
    )
    return tmp_path / "venv"
