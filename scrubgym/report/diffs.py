"""A failed task's input, output and answer, cut down to what fits on a page.

Every family is shown from its alignment, so the page has the very units that were counted.
"""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from scrubgym.core.ledger import Ledger
from scrubgym.core.views import MAX_SHOWN_BYTES
from scrubgym.expectations.alignment import Alignment, Units
from scrubgym.expectations.outcomes import Outcome, outcome_of
from scrubgym.expectations.score import tally
from scrubgym.generation.family import family_of
from scrubgym.report.worst import FailedTask

_MAX_WRONG_UNITS = 10
_MAX_ROWS = 3
_MAX_COLUMNS = 16


class UnitValues(NamedTuple):
    """One unit's values. The empty string is null, and `output` is None if the unit is missing."""

    input: str
    output: str | None
    answer: str


@dataclass(frozen=True)
class UnitDiff:
    sort: str
    """The name of the unit's group, such as a column's name."""
    place: int | str
    unit: UnitValues
    verdict: Outcome
    kind: str | None
    """The corruption that was injected here, if any."""


@dataclass(frozen=True)
class OutputDiff:
    failure: FailedTask
    wrong: int
    covered_up: int
    """How many of the wrong units hide a fault, and so count twice in the score."""
    wrong_units: Sequence[UnitDiff]
    """A few of the wrong units, chosen to be as varied as possible."""
    rows: dict[int, dict[str, UnitValues]]
    """For a table, the rows that hold those units, by `_row` and column."""
    texts: dict[str, str]
    """The files' text, for a JSON document or for a table that could not be aligned."""
    revealed: Mapping[str, Sequence[str]]
    """What was wrong with the task, in its family's words."""

    @classmethod
    def of(cls, failure: FailedTask) -> "OutputDiff":
        trial = _worst_trial(failure.alignment) if failure.alignment else ()
        wrong_units = _varied(
            [m for units in trial for m in _wrong_units(units, failure.private.ledger)]
        )
        wrong = sum(int((units.got != units.want).sum()) for units in trial)
        covered_up = sum(int(((units.got != units.want) & units.covers).sum()) for units in trial)
        texts = {} if failure.crash else _texts(failure)
        view = family_of(failure.task.env).view
        listed = [
            replace(diff, unit=UnitValues(*view.abridged(failure.task, diff.sort, diff.unit)))
            for diff in wrong_units
        ]
        revealed = {} if failure.crash else view.revealed(failure.private)
        return cls(failure, wrong, covered_up, listed, _rows(trial, wrong_units), texts, revealed)


def _worst_trial(alignment: Alignment) -> tuple[Units, ...]:
    return min(
        alignment.trials, key=lambda trial: tally(Alignment((trial,), alignment.values)).progress
    )


def _wrong_units(units: Units, ledger: Ledger) -> Iterator[UnitDiff]:
    """Yield the wrong units, up to a limit for each verdict and corruption, as there can be
    millions.
    """
    kinds = {
        at: ledger.entries[entry].kind
        for entry, positions in units.faults.items()
        for at in positions.tolist()
    }
    seen = Counter[tuple[Outcome, str | None]]()
    for at in np.flatnonzero(units.got != units.want).tolist():
        unit = _unit(units, at)
        likeness = outcome_of(units, at), kinds.get(at)
        seen[likeness] += 1
        if seen[likeness] <= _MAX_WRONG_UNITS:
            yield UnitDiff(units.name, units.places[at], unit, *likeness)


def _unit(units: Units, at: int) -> UnitValues:
    return UnitValues(units.was[at], units.got[at], units.want[at])


def _varied(wrong_units: Sequence[UnitDiff]) -> list[UnitDiff]:
    """Pick one of each verdict and corruption before a second of any, with the agent's damage
    first.
    """
    seen, turns = Counter[tuple[Outcome, str | None]](), []
    for diff in wrong_units:
        seen[likeness := (diff.verdict, diff.kind)] += 1
        turns.append((seen[likeness], diff.verdict == "not fixed", diff))
    chosen = [diff for *_, diff in sorted(turns, key=lambda turn: turn[:2])][:_MAX_WRONG_UNITS]
    return sorted(chosen, key=lambda m: (m.verdict == "not fixed", m.verdict, m.kind or ""))


def _rows(
    trial: Sequence[Units], wrong_units: Sequence[UnitDiff]
) -> dict[int, dict[str, UnitValues]]:
    """Return the rows to show.

    A table's alignment starts with its columns, whose places are the answer's rows.
    """
    columns = [units for units in trial if units.places == trial[0].places]
    if len(columns) == 1:  # Such rows would only repeat the wrong units.
        return {}
    names = {units.name for units in columns}
    cells = [(m.place, m.sort) for m in wrong_units if m.sort in names and isinstance(m.place, int)]
    struck = {name for _, name in cells}
    kept = sorted(columns, key=lambda units: units.name not in struck)[:_MAX_COLUMNS]
    names = {units.name for units in kept}
    return {
        row: {u.name: _unit(u, u.places.index(row)) for u in columns if u.name in names}
        for row in list(dict.fromkeys(row for row, _ in cells))[:_MAX_ROWS]
    }


def _texts(failure: FailedTask) -> dict[str, str]:
    view, aligned = family_of(failure.task.env).view, failure.alignment is not None
    files = view.report_files(failure.task, failure.private, failure.output, aligned=aligned)
    return {
        title: data[:MAX_SHOWN_BYTES].decode(errors="backslashreplace")
        for title, data in files.items()
        if data is not None
    }
