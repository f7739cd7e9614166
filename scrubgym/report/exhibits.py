"""A failed task's input, output and answer, cut down to what fits on a page.

Every family is shown from its line-up, so the page has the very units that were counted.
"""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Literal, NamedTuple

import numpy as np

from scrubgym.expectations.lineup import Lineup, Units
from scrubgym.expectations.score import tally
from scrubgym.model.json_repair import task as documents
from scrubgym.model.json_repair.strict import parse
from scrubgym.model.json_repair.writing import INDENTED, write
from scrubgym.model.ledger import Ledger
from scrubgym.model.tables import task as tables
from scrubgym.report.worst import Failure

_MOST_MISTAKES = 10
_MOST_ROWS = 3
_MOST_COLUMNS = 16
_MOST_BYTES = 1 << 16

Verdict = Literal["spoilt", "covered up", "lost", "changed, still wrong", "not fixed"]


class Unit(NamedTuple):
    """The empty string is null. An output of None lacks the unit altogether."""

    input: str
    output: str | None
    answer: str


@dataclass(frozen=True)
class Mistake:
    sort: str
    """A column's name, or the like."""
    place: int | str
    unit: Unit
    verdict: Verdict
    kind: str | None
    """The corruption that struck here, if any did."""


@dataclass(frozen=True)
class Exhibit:
    failure: Failure
    wrong: int
    mistakes: Sequence[Mistake]
    """A few of the wrong units, as unlike each other as they come."""
    rows: dict[int, dict[str, Unit]]
    """For a table: rows with those mistakes, by `_row` and column."""
    texts: dict[str, str]
    """The files themselves: a document's, or those of a table that could not be lined up."""

    @classmethod
    def of(cls, failure: Failure) -> "Exhibit":
        trial = _worst_trial(failure.lineup) if failure.lineup else ()
        mistakes = _varied([m for units in trial for m in _mistakes(units, failure.private.ledger)])
        wrong = sum(int((units.got != units.want).sum()) for units in trial)
        return cls(failure, wrong, mistakes, _rows(trial, mistakes), _texts(failure))


def _worst_trial(lineup: Lineup) -> tuple[Units, ...]:
    return min(lineup.trials, key=lambda trial: tally(Lineup((trial,), lineup.values)).progress)


def _mistakes(units: Units, ledger: Ledger) -> Iterator[Mistake]:
    """Of those alike, only as many as could be shown: a wrecked table has millions."""
    kinds = {
        at: ledger.entries[entry].kind
        for entry, positions in units.faults.items()
        for at in positions.tolist()
    }
    seen = Counter[tuple[Verdict, str | None]]()
    for at in np.flatnonzero(units.got != units.want).tolist():
        unit = _unit(units, at)
        likeness = _verdict(unit, units.covers[at]), kinds.get(at)
        seen[likeness] += 1
        if seen[likeness] <= _MOST_MISTAKES:
            yield Mistake(units.name, units.places[at], unit, *likeness)


def _unit(units: Units, at: int) -> Unit:
    return Unit(units.was[at], units.got[at], units.want[at])


def _verdict(unit: Unit, covers: bool) -> Verdict:
    if unit.output is None:
        return "lost"
    if unit.input == unit.answer:
        return "spoilt"
    if covers:
        return "covered up"
    return "not fixed" if unit.output == unit.input else "changed, still wrong"


def _varied(mistakes: Sequence[Mistake]) -> list[Mistake]:
    """One of each verdict and corruption before a second of any. Harm done comes first."""
    seen, turns = Counter[tuple[Verdict, str | None]](), []
    for mistake in mistakes:
        seen[likeness := (mistake.verdict, mistake.kind)] += 1
        turns.append((seen[likeness], mistake.verdict == "not fixed", mistake))
    chosen = [mistake for *_, mistake in sorted(turns, key=lambda turn: turn[:2])][:_MOST_MISTAKES]
    return sorted(chosen, key=lambda m: (m.verdict == "not fixed", m.verdict, m.kind or ""))


def _rows(trial: Sequence[Units], mistakes: Sequence[Mistake]) -> dict[int, dict[str, Unit]]:
    """A table's line-up starts with its columns, each of which has the answer's rows as places."""
    columns = [units for units in trial if units.places == trial[0].places]
    names = {units.name for units in columns}
    cells = [(m.place, m.sort) for m in mistakes if m.sort in names and isinstance(m.place, int)]
    struck = {name for _, name in cells}
    kept = sorted(columns, key=lambda units: units.name not in struck)[:_MOST_COLUMNS]
    names = {units.name for units in kept}
    return {
        row: {u.name: _unit(u, u.places.index(row)) for u in columns if u.name in names}
        for row in list(dict.fromkeys(row for row, _ in cells))[:_MOST_ROWS]
    }


def _texts(failure: Failure) -> dict[str, str]:
    task = failure.task
    if task.env == "json":
        given, answer = task.files[documents.INPUT], failure.private.files[documents.ANSWER]
    elif task.env == "tabular" and not failure.lineup:
        given, answer = task.files[tables.INPUT], failure.private.files[tables.ANSWER]
    else:
        return {}
    title, output = "Output", failure.output
    if failure.lineup and output and len(output) <= _MOST_BYTES:
        title, output = "Output, indented", write(parse(output), INDENTED).encode()
    files = {"Input": given, title: output, "Answer": answer}
    return {
        title: data[:_MOST_BYTES].decode(errors="backslashreplace")
        for title, data in files.items()
        if data is not None
    }
