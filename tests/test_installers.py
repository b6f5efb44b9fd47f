"""The choice of files, beside the real pip and uv on seeded random projects, locks and settings."""

import os

import pytest

from support.random_pins import compare_with_pip, compare_with_uv

pytestmark = [pytest.mark.slow, pytest.mark.release_only]
INDEXES = int(os.environ.get("RANDOM_INDEXES", "6"))


@pytest.mark.parametrize("seed", range(INDEXES))
@pytest.mark.parametrize("compare", [compare_with_pip, compare_with_uv])
def test_the_files_or_the_refusal_are_the_installers(tmp_path, compare, seed):
    answers = compare(tmp_path, seed, 25)
    assert [(case, theirs, ours) for case, theirs, ours in answers if theirs != ours] == []
    assert any(theirs for _, theirs, _ in answers)
