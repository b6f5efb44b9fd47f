"""Old releases with the newest requirements that they allow, beside real imports on Python 3.11."""

import pytest

from support.installations import all_findings, outcomes
from support.program import check
from support.tools import cpython, published, succeeds, table
from support.wheels import unpack

pytestmark = [pytest.mark.slow, pytest.mark.release_only]


@pytest.mark.parametrize(
    ("main", "fault"),
    [
        ("flask", "imports werkzeug.urls.url_quote, which werkzeug 3.1.9 does not have"),
        ("xarray", "uses numpy.unicode_, which numpy 2.4.6 does not have"),
        ("fs", "imports pkg_resources, which setuptools 84.2.1 does not have"),
        ("pytest", None),
    ],
)
def test_each_import_ends_as_a_real_one_does(tmp_path, main, fault):
    wheels = [published(row["file"]) for row in table("imports") if row["installation"] == main]
    for wheel in wheels:
        unpack(wheel, tmp_path)
    audit = check("--stack", *wheels, "--target=host", "--python-version=3.11")
    start = f"import site; site.addsitedir({str(tmp_path)!r})"
    for name, outcome in outcomes(audit).items():
        assert outcome == ("works" if succeeds(cpython(11), "-ISc", f"{start}; import {name}") else "fails")
    messages = [each["message"] for each in all_findings(audit, "error")]
    assert fault in messages if fault else not messages
