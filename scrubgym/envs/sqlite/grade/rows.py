"""Compares rows by key, for reports and for tables that must not change."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from itertools import chain
from operator import ne
from typing import NamedTuple

import numpy as np

from scrubgym.core.bundle import Expectation
from scrubgym.core.ledger import Ledger
from scrubgym.core.reuse import reusable
from scrubgym.expectations.alignment import Units, same_as_answer
from scrubgym.expectations.tables.spelling import by_value
from scrubgym.tables import numbers
from scrubgym.tables.columns import Column
from scrubgym.tables.rules import Rules
from scrubgym.tables.table import Cell, Table, cells_of

ABSENT, PRESENT = "(absent)", "(present)"
_SOURCES = "(source tables)"
SOURCES_UNCHANGED: Expectation = same_as_answer(_SOURCES, "the source tables are as they were")

ByKey = Mapping[str, list[tuple[str, ...]]]
"""A table's rows as text, by their key."""


class RowUnit(NamedTuple):
    place: str
    was: str
    got: str
    want: str
    covers: bool = False


class Comparison(NamedTuple):
    units: list[RowUnit]
    unlisted: int
    """How many cells have no unit, because they were right and still are."""


def units_of(
    name: str, units: Sequence[RowUnit], unlisted: int = 0, ledger: Ledger | None = None
) -> Units:
    """Build the units. Each ledger entry gets those of its places that were wrong in the input."""
    wrong = {unit.place: at for at, unit in enumerate(units) if unit.was != unit.want}
    faults = {
        index: np.array([wrong[str(p)] for p in entry.places if p in wrong], np.int64)
        for index, entry in enumerate(ledger.entries if ledger else ())
    }
    places, was, got, want, covers = list(zip(*units, strict=True)) or [()] * len(RowUnit._fields)
    texts = cells_of(was), cells_of(got), cells_of(want)
    return Units(name, places, *texts, np.array(covers, np.bool_), faults, unlisted=unlisted)


def compared(rules: Rules, was: Table, got: Table, want: Table) -> Comparison:
    """Give a unit to each cell of `want` that was or is wrong, and each surplus row and column."""
    before, after, wanted = (_by_key(rules, table) for table in (was, got, want))
    cells = list(_wrong_cells(rules, before, after, wanted))
    columns = (surplus(f"column {name}", 0, name not in rules.by_name) for name in got.columns)
    units = [*cells, *_surplus_rows(before, after, wanted), *chain.from_iterable(columns)]
    return Comparison(units, len(want) * len(rules.columns) - len(cells))


def _wrong_cells(rules: Rules, before: ByKey, after: ByKey, wanted: ByKey) -> Iterator[RowUnit]:
    absent = [(ABSENT,) * len(rules.columns)]
    for key, (right,) in wanted.items():
        first, copies = before.get(key, absent)[0], after.get(key, absent)
        best = right if right in copies else min(copies, key=lambda row: sum(map(ne, row, right)))
        if first == best == right:
            continue
        for column, old, new, true in zip(rules.columns, first, best, right, strict=True):
            if not old == new == true:
                rewritten = new != true and old not in (true, ABSENT) and new not in (old, ABSENT)
                covers = rewritten and (not new or column.admits(new))
                yield RowUnit(f"{key}: {column.name}", old, new, true, covers)


def _surplus_rows(before: ByKey, after: ByKey, wanted: ByKey) -> Iterator[RowUnit]:
    for key in dict.fromkeys([*before, *after]):
        due = key in wanted
        old_rows, new_rows = len(before.get(key, ())) - due, len(after.get(key, ())) - due
        if old_rows > 0 or new_rows > 0:
            yield from surplus(key, old_rows, new_rows)


def surplus(place: str, before: int, after: int) -> Iterator[RowUnit]:
    for copy in range(max(before, after)):
        was, got = (PRESENT if copy < count else ABSENT for count in (before, after))
        yield RowUnit(place, was, got, ABSENT)


def damage_to(sources: Sequence[Rules], given: Sequence[Table], got: Sequence[Table]) -> Units:
    """Return a unit for each change to the source tables, none of which was wrong before."""
    changed = [
        unit._replace(place=f"{rules.table} {unit.place}")
        for rules, before, after in zip(sources, given, got, strict=True)
        if list(before.columns) != list(after.columns) or before.tuples() != after.tuples()
        for unit in compared(rules, before, after, before).units
    ]
    return units_of(_SOURCES, changed)


@reusable
def _by_key(rules: Rules, table: Table) -> ByKey:
    cells = {
        column.name: _texts(column, table[column.name].tolist())
        if column.name in table.columns
        else [ABSENT] * len(table)
        for column in rules.columns
    }
    keys = zip(*(cells[name] for name in rules.key), strict=True)
    rows = defaultdict(list)
    for key, row in zip(keys, zip(*cells.values(), strict=True), strict=True):
        rows[" ".join(key)].append(row)
    return dict(rows)


def _texts(column: Column, cells: list[Cell]) -> list[str]:
    is_written = numbers.written_form(column.places).fullmatch
    if column.is_number and not all(map(is_written, filter(None, set(cells)))):
        cells = [by_value(column, cell) for cell in cells]
    return [cell or "" for cell in cells]
