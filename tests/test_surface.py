"""A program that was written against a release keeps working."""

from tests.manual import ROOT
from tests.surface import surface


def test_everything_that_a_release_offered_is_still_offered():
    released = (ROOT / "tests/data/surface-0.1.0.txt").read_text().splitlines()
    assert len(released) > 500
    assert sorted(set(released) - set(surface())) == []
