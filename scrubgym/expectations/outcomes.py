"""Words for what an output did to a unit, for the report and the server's page."""

from typing import Literal

from scrubgym.expectations.alignment import Units

Outcome = Literal["spoilt", "covered up", "lost", "changed, still wrong", "not fixed", "mended"]


def outcome_of(units: Units, at: int) -> Outcome:
    """Describe a unit that is wrong in the input, in the output or in both."""
    was, got, want = units.was[at], units.got[at], units.want[at]
    if got == want:
        return "mended"
    if got is None:
        return "lost"
    if was == want:
        return "spoilt"
    if units.covers[at]:
        return "covered up"
    return "not fixed" if got == was else "changed, still wrong"
