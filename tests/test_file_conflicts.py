"""Distributions that install different files under one name."""

import itertools

import pytest

from support.installations import HERE, all_findings, both_ways, distribution, installed
from support.packages import imports_work
from support.program import check
from support.wheels import unpack


@pytest.mark.parametrize(("second", "conflicts"), [("name = 'two'", 1), ("name = 'one'", 0)])
def test_only_different_content_is_a_conflict(house, second, conflicts):
    distribution(house, "one", {"cv2/__init__.py": "name = 'one'"})
    distribution(house, "two", {"cv2/__init__.py": second})
    for audit in both_ways(house):
        told = all_findings(audit, "error", "warning")
        assert [(each["rule"], each["severity"]) for each in told] == [
            ("file-conflict", "warning")
        ] * conflicts
        for details in (each["details"] for each in told):
            assert (details["projects"], details["files"]) == (["one", "two"], ["cv2/__init__.py"])


def test_a_file_that_is_neither_distributions_is_damage(house):
    for name in ["one", "two"]:
        distribution(house, name, {"cv2/__init__.py": f"name = '{name}'"})
    site = installed(house)
    (site / "cv2/__init__.py").unlink()
    assert (check(site).status, check(site).findings("file-conflict")) == (1, [])


@pytest.mark.parametrize("needy", [[], ["one"], ["two"], ["one", "two"]])
def test_a_conflict_is_an_error_if_an_import_fails_in_every_order(house, tmp_path, needy):
    for name, other in itertools.permutations(["one", "two"]):
        files = {
            f"{name}/__init__.py": f"import shared.{name}_part" if name in needy else "",
            f"shared/{name}_part.py": "from . import _ext" if name == "one" else "from . import _other",
            "shared/__init__.py": "",
            "shared/_ext.so": "sound" if name == "one" else "broken",
            "shared/_other.so": "sound" if other == "one" else "broken",
        }
        distribution(house, name, files)
    failing_orders = 0
    for number, order in enumerate(itertools.permutations(sorted(house.iterdir()))):
        [site] = {unpack(wheel, tmp_path / str(number)) for wheel in order}
        failing_orders += not all(imports_work([(site, "one"), (site, "two")]))
    assert failing_orders == len(needy)
    audit = check("--stack", house, *HERE, "--import=one", "--import=two")
    assert [each["rule"] for each in all_findings(audit, "error")] == ["file-conflict"] * (len(needy) == 2)
