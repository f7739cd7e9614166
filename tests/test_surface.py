"""A program that was written against a release keeps working."""

from ast import literal_eval

from tests.manual import ROOT
from tests.surface import surface


def requires_less(line, now):
    """Whether a required argument has become optional, and no other has become required."""
    name, requires, then = line.partition(" requires ")
    lists = [
        each.partition(requires)[2] for each in now if requires and each.startswith(name + requires)
    ]
    return any(set(literal_eval(each)) < set(literal_eval(then)) for each in lists)


def test_everything_that_a_release_offered_is_still_offered():
    released = (ROOT / "tests/data/surface-0.1.0.txt").read_text().splitlines()
    assert len(released) > 500
    now = set(surface())
    assert sorted(line for line in set(released) - now if not requires_less(line, now)) == []
