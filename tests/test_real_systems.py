"""Published wheels for macOS, iOS, Windows, Android and Pyodide."""

import os

import pytest

from support.llvm_facts import theirs_and_ours
from support.program import check
from support.tools import published, table
from support.wheels import unpack

pytestmark = [pytest.mark.slow, pytest.mark.release_only]

ROWS = table("systems")
# The large ones take minutes to download and to dump.
POPULAR = table("popular") if os.environ.get("WHOLE_CORPUS") else []


@pytest.mark.parametrize("row", ROWS + POPULAR, ids=lambda row: row["file"])
def test_verdict(row):
    audit = check(published(row["file"]))
    assert (audit.errors, audit.warnings) == tuple(
        set(row[kind].split()) - {"-"} for kind in ["errors", "warnings"]
    )
    assert audit.status in {"pass": {0}, "fail": {1}, "either": {0, 1}}[row["verdict"]]
    assert audit["unaudited"] == []


def is_compared(row):
    is_small = int(row["bytes"]) < 5_000_000 or os.environ.get("WHOLE_CORPUS")
    return is_small and "android" not in row["file"] and "wasm" not in row["file"]


@pytest.mark.parametrize("row", list(filter(is_compared, ROWS + POPULAR)), ids=lambda row: row["file"])
def test_the_facts_are_those_of_llvm(row, site):
    files = [path for path in unpack(published(row["file"]), site).rglob("*") if path.is_file()]
    compared = {path.name: facts for path in files if (facts := theirs_and_ours(path))}
    assert compared
    assert {
        name: sorted(theirs ^ ours)[:5] for name, (theirs, ours) in compared.items() if theirs != ours
    } == {}
