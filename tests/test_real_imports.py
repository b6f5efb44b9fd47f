"""Published wheels, judged for a minimal Debian root and then really imported there."""

import pytest

from support.minimal_root import check_for_minimal_root
from support.program import check
from support.real_imports import compare_with_real_imports
from support.tools import published, table

pytestmark = [pytest.mark.slow, pytest.mark.release_only]

FOR_THE_ROOT = [row for row in table("reach") if row["target"] == "minimal-root"]


@pytest.mark.parametrize("row", table("reach"), ids=lambda row: row["file"])
def test_the_verdict(row):
    audit = (check_for_minimal_root if row in FOR_THE_ROOT else check)(published(row["file"]))
    assert audit.status == {"pass": 0, "fail": 1}[row["verdict"]], audit
    assert audit.errors == set(row["rules"].split(",")) - {"-"}


@pytest.mark.parametrize("row", FOR_THE_ROOT, ids=lambda row: row["file"])
def test_what_is_said_to_break_is_what_fails_to_import(row):
    comparison = compare_with_real_imports(published(row["file"]))
    assert comparison.imported > 0
    assert comparison.false_failures == []
    assert comparison.misses == []
    assert comparison.not_optional == []
