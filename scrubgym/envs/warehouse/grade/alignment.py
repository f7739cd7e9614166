"""Matches an output with the answer. A unit is one row, found by its id."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import lru_cache

import numpy as np

from scrubgym.core.bundle import Private, Task
from scrubgym.core.serial import from_json
from scrubgym.envs.warehouse.grade.programs import run_cleaner
from scrubgym.envs.warehouse.grade.reading import read_output
from scrubgym.envs.warehouse.task import ANSWER, Solution, Terms, within
from scrubgym.errors import UnreadableError
from scrubgym.events import export
from scrubgym.events.schema import Schema
from scrubgym.events.table import Array, Events, Indices, Mask
from scrubgym.expectations.alignment import Alignment, Units


@dataclass(frozen=True)
class _Answered:
    """One table as it was given, and row for row as it should be."""

    given: Events
    answer: Events


def align(task: Task, private: Private, output: bytes) -> Alignment:
    solution = from_json(Solution, private.rules)
    units, failures, rows_lost, first = [], [], 0, None
    for folder in solution.graded:
        files = within(folder, {**task.files, **private.files})
        tables = _answered(tuple(files.items()))
        written = output
        try:
            if Terms.of(task.rules).goal == "write_cleaner":
                written = run_cleaner(output, {n: d for n, d in files.items() if n != ANSWER})
            outputs = read_output(written, [table.given for table in tables])
        except UnreadableError as error:
            failures.append(error)
            outputs = [None] * len(tables)
        for table, got in zip(tables, outputs, strict=True):
            name = folder + table.given.schema.name
            got = table.given.take(table.given.present) if got is None else got
            units.append(_units(name, table, got, solution.unscored[name], private))
            rows_lost += int(
                ((units[-1].got == "") & (units[-1].want != "") & (units[-1].was != "")).sum()
            )
            first = got if first is None else first
    if len(failures) == len(solution.graded):
        raise failures[0]
    # A suite is about the first table's own columns only if the recipe's author added to it.
    columns = first if len(private.suite) > len(units) else None
    return Alignment((tuple(units),), lambda: dict(_values(columns)), rows_lost)


@lru_cache(maxsize=2)
def _answered(files: tuple[tuple[str, bytes], ...]) -> list[_Answered]:
    """Cached, since an audit grades a dozen outputs of each task in turn."""
    named = dict(files)
    given = [
        export.read_events(t, named) for t in Schema.from_json(named[export.SCHEMA_FILE]).tables
    ]
    return [
        _Answered(table, _by_id(table, answer or table)[0])
        for table, answer in zip(given, read_output(named[ANSWER], given), strict=True)
    ]


def _by_id(given: Events, rows: Events) -> tuple[Events, Events]:
    """The rows, each at the position of its id in the input, and those that have no such place."""
    name = given.schema.id
    positions = np.searchsorted(given[name], rows[name]).clip(max=len(given) - 1)
    known = np.flatnonzero(given[name][positions] == rows[name])
    placed = known[np.unique(positions[known], return_index=True)[1]]
    columns = {column: given[column] for column in given.schema.header}
    empty = Events(given.schema, columns, np.zeros(len(given), np.bool_), given.texts)
    strays = np.setdiff1d(np.arange(len(rows)), placed, assume_unique=True)
    return empty.overwritten(positions[placed], rows.take(placed)), rows.take(strays)


def _with_copies_matched(table: _Answered, got: Events) -> Events:
    """Of identical rows any may stay, so the ones that did are taken for those that should."""
    copies = table.given.fingerprints
    rows = np.flatnonzero(np.isin(copies, copies[table.given.present & ~table.answer.present]))
    rows = rows[table.given.present[rows]]
    wanted, kept = (rows[np.lexsort((~t.present[rows], copies[rows]))] for t in (table.answer, got))
    return got.overwritten(wanted, got.take(kept))


def _units(
    name: str, table: _Answered, rows: Events, unscored: tuple[int, ...], private: Private
) -> Units:
    """A row that was right and still is would change no count, so it is left out."""
    given, answer = table.given, table.answer
    ids = given[given.schema.id]
    got, strays = _by_id(given, rows)
    got = _with_copies_matched(table, got)
    was_wrong, is_wrong = given.differs_from(answer), got.differs_from(answer)
    shown = np.flatnonzero((was_wrong | is_wrong) & ~np.isin(ids, unscored))

    def texts(events: Events, wrong: Mask, fallback: Array) -> Array:
        """An amount within the tolerance is written as the answer's."""
        cells, own = fallback.copy(), np.flatnonzero(wrong[shown])
        cells[own] = export.row_texts(events.take(shown[own]))
        return cells

    want = export.row_texts(answer.take(shown))
    was, now = texts(given, was_wrong, want), texts(got, is_wrong, want)
    now[is_wrong[shown] & (now == want)] += " (before rounding)"
    nothing = np.full(len(strays), "", object)
    faults: dict[int, Indices] = {
        index: np.searchsorted(ids[shown], entry.places)
        for index, entry in enumerate(private.ledger.entries)
        if entry.at == name
    }
    return Units(
        name,
        [*ids[shown].tolist(), *(f"added row {n + 1}" for n in range(len(strays)))],
        np.append(was, nothing),
        np.append(now, export.row_texts(strays)),
        np.append(want, nothing),
        np.zeros(len(shown) + len(strays), np.bool_),
        faults,
        unlisted=int((answer.present & ~was_wrong & ~is_wrong).sum()),
    )


def _values(events: Events | None) -> Iterator[tuple[str, Array]]:
    for name in events.schema.header if events else ():
        assert events is not None
        is_number = name in events.schema.amount or name == events.schema.id
        yield name, events[name] if is_number else np.array(export.cell_texts(events, name), object)
