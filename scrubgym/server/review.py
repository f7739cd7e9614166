"""What the page shows once an episode is over: the output compared with the answer."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace

import numpy as np

from scrubgym.core.bundle import Bundle
from scrubgym.core.views import MAX_SHOWN_ROWS, TableView
from scrubgym.errors import UnreadableError
from scrubgym.expectations.alignment import Units
from scrubgym.expectations.outcomes import Outcome, outcome_of
from scrubgym.expectations.score import tally
from scrubgym.generation.family import family_of

_MAX_CHARS = 200


@dataclass(frozen=True)
class Difference:
    """A unit that was wrong in the input, or is wrong in the output."""

    outcome: Outcome
    part: str
    place: str
    was: str | None
    got: str | None
    want: str | None


@dataclass(frozen=True)
class Trial:
    wrong_before: int
    wrong_after: int


@dataclass(frozen=True)
class Review:
    answer: Sequence[TableView] | str
    unreadable: str | None = None
    empty: bool = False
    """Whether the output has none of the data that was asked for."""
    own_score: bool = False
    """Whether the family's score is not simply the share of units put right."""
    trials: Sequence[Trial] = ()
    """The counts behind the score. Any trial after the first is on hidden data."""
    outcomes: Mapping[Outcome, int] = field(default_factory=dict)
    """How many units of the first trial had each outcome."""
    differences: Sequence[Difference] = ()
    """The first few of those units, with the mended ones last."""


def review_of(bundle: Bundle, output: bytes) -> Review | None:
    if bundle.private is None:
        return None
    family = family_of(bundle.task.env)
    answer = family.view.answer(bundle.private.files[family.answer_name])
    try:
        alignment = family.align(bundle.task, bundle.private, output)
    except UnreadableError as error:
        return Review(answer, unreadable=str(error))
    tallies = [tally(replace(alignment, trials=(trial,))) for trial in alignment.trials]
    visible = alignment.trials[0]
    kept = any(u.unlisted or ((u.was == u.want) & (u.got == u.want)).any() for u in visible)
    differences = [
        difference
        for difference in _differences(visible)
        # An output that keeps nothing lacks the surplus rows too, and the tally gives it no credit.
        if tallies[0].fixed or difference.outcome != "mended"
    ]
    differences.sort(key=lambda difference: difference.outcome == "mended")
    return Review(
        answer,
        empty=bool(tallies[0].spoilt) and not (kept or tallies[0].fixed),
        own_score=family.tally(bundle.private, alignment).score != min(t.score for t in tallies),
        trials=[Trial(counted.wrong_before, counted.wrong_after) for counted in tallies],
        outcomes=Counter(difference.outcome for difference in differences),
        differences=differences[:MAX_SHOWN_ROWS],
    )


def _differences(trial: Sequence[Units]) -> Iterator[Difference]:
    for units in trial:
        for at in np.flatnonzero((units.was != units.want) | (units.got != units.want)).tolist():
            values = units.was[at], units.got[at], units.want[at]
            was, got, want = (text and text[:_MAX_CHARS] for text in values)
            place = str(units.places[at])
            yield Difference(outcome_of(units, at), units.name, place, was, got, want)
