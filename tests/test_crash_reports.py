"""Published wheels that load and then crash, each beside a release or an option that does not."""

import pytest

from support.confirm_cpu import confirmations
from support.crashes import emulate
from support.program import check
from support.tools import published, table
from support.wheels import unpack

pytestmark = [pytest.mark.slow, pytest.mark.release_only]


@pytest.mark.parametrize("row", table("crashes"), ids=lambda row: f"{row['file'][:30]} {row['options']}")
def test_the_verdict(row):
    audit = check(published(row["file"]), *[] if row["options"] == "-" else row["options"].split())
    severities = {each["severity"] for each in audit["findings"] if each["rule"] in row["rules"].split("|")}
    assert audit.status == (row["verdict"] == "fail"), audit
    if row["verdict"] == "pass":
        assert severities <= {"note"}
    else:
        assert {"fail": "error", "warn": "warning", "note": "note"}[row["verdict"]] in severities


@pytest.mark.parametrize("name", ["simsopt-1.11.0", "simsopt-1.11.1", "duckdb"])
def test_qemu_confirms_the_level(name):
    assert list(confirmations(published(name)).values()) == ["qemu"]


@pytest.mark.parametrize(("version", "runs"), [("0.17.0", False), ("0.17.1", True)])
def test_qemu_confirms_the_page_size(version, runs, site):
    [tool] = unpack(published(f"pyrefly-{version}"), site).glob("*.data/scripts/pyrefly")
    tool.chmod(0o755)
    assert emulate("aarch64", "cortex-a72", tool, "--version").returncode == 0
    done = emulate("aarch64", "cortex-a72", "-p", 65536, tool, "--version")
    assert (done.returncode == 0, "Unsupported system page size" in done.stderr) == (runs, not runs)
