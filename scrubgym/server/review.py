"""What the page shows once an episode is over: the output compared with the answer."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace

import numpy as np

from scrubgym.core.bundle import Bundle, Task
from scrubgym.core.views import MAX_SHOWN_ROWS, FamilyView, TableView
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
    was: str
    got: str | None
    want: str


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
    """The first few of those units, with the player's own damage first and the mended last."""
    scoring: str = ""
    """How the family weighs its units, if it says."""
    revealed: Mapping[str, Sequence[str]] = field(default_factory=dict)


def review_of(bundle: Bundle, output: bytes) -> Review | None:
    if bundle.private is None:
        return None
    family = family_of(bundle.task.env)
    answer = family.view.answer(bundle.private.files[family.answer_name])
    revealed = family.view.revealed(bundle.private)
    try:
        alignment = family.align(bundle.task, bundle.private, output)
    except UnreadableError as error:
        return Review(answer, unreadable=str(error), revealed=revealed)
    tallies = [tally(replace(alignment, trials=(trial,))) for trial in alignment.trials]
    visible = alignment.trials[0]
    kept = any(u.unlisted or ((u.was == u.want) & (u.got == u.want)).any() for u in visible)
    differences = [
        difference
        for difference in _differences(visible)
        # An output that keeps nothing lacks the surplus rows too, and the tally gives it no credit.
        if tallies[0].fixed or difference.outcome != "mended"
    ]
    differences.sort(key=lambda d: (d.outcome == "mended", d.outcome == "not fixed"))
    return Review(
        answer,
        empty=bool(tallies[0].spoilt) and not (kept or tallies[0].fixed),
        own_score=family.tally(bundle.private, alignment).score != min(t.score for t in tallies),
        trials=[Trial(counted.wrong_before, counted.wrong_after) for counted in tallies],
        outcomes=Counter(difference.outcome for difference in differences),
        differences=[_shown(family.view, bundle.task, d) for d in differences[:MAX_SHOWN_ROWS]],
        scoring=family.view.scoring,
        revealed=revealed,
    )


def _shown(view: FamilyView, task: Task, difference: Difference) -> Difference:
    texts = difference.was, difference.got, difference.want
    was, got, want = view.abridged(task, difference.part, texts)
    return replace(
        difference, was=was[:_MAX_CHARS], got=got and got[:_MAX_CHARS], want=want[:_MAX_CHARS]
    )


def _differences(trial: Sequence[Units]) -> Iterator[Difference]:
    for units in trial:
        for at in np.flatnonzero((units.was != units.want) | (units.got != units.want)).tolist():
            texts = units.was[at], units.got[at], units.want[at]
            yield Difference(outcome_of(units, at), units.name, str(units.places[at]), *texts)
