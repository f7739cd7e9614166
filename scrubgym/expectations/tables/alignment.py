"""Reading a table output and aligning it with the answer."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np
from numpy.typing import NDArray

from scrubgym.core.bundle import Private, Task
from scrubgym.expectations.alignment import Alignment, Units
from scrubgym.expectations.tables.key import AlignedTable, AnswerKey, covers_up
from scrubgym.expectations.tables.spelling import by_value, without_index
from scrubgym.expectations.tables.suite import (
    COLUMNS,
    ROWS,
    SPELLING,
    SPELT_AS_ASKED,
    TRANSFORMS,
    final_columns,
    suite_values,
)
from scrubgym.tables.columns import Column
from scrubgym.tables.files.outputs import read_output
from scrubgym.tables.table import Cells, Indices, Table, cells_of, is_null
from scrubgym.tables.task import TableTask

_PRESENT = "present"
_NULL, _EMPTY = cells_of([None]), cells_of([""])


def align(task: Task, private: Private, output: bytes) -> Alignment:
    opened = TableTask.opened(task)
    return aligned(AnswerKey.of(opened, private), read_output(output, len(opened.input)))


def aligned(key: AnswerKey, output: Table) -> Alignment:
    output = without_index(output, key.rules.by_name)
    standing = key.standing(key.task.untransformed(output))
    cells = [_cells(key, standing, column) for column in key.rules.columns]
    units = (
        *cells,
        _surplus_rows(key, standing, cells),
        _surplus_columns(key, standing),
        _transforms(key, standing),
        _spelling(standing),
    )
    values = partial(_values, key, output, standing.chosen)
    return Alignment((units,), values, rows_lost=int((standing.chosen < 0).sum()))


def _values(key: AnswerKey, output: Table, chosen: Indices) -> dict[str, NDArray[Any]]:
    """Return the suite's columns.

    The rows that match the answer come first and in its order, so that the public and private
    expectations line up.
    """
    order = np.concatenate([chosen, _not_chosen(output, chosen)])
    ordered = {name: np.append(cells, _NULL)[order] for name, cells in output.columns.items()}
    for column in final_columns(key.rules):
        if column.type == "int" and (cells := ordered.get(column.name)) is not None:
            odd = ~column.admitted(cells)
            cells[odd] = cells_of(by_value(column, cell) for cell in cells[odd].tolist())
    return suite_values(key.rules, Table(ordered, order), key.task.context)


def _not_chosen(table: Table, chosen: Indices) -> Indices:
    return np.flatnonzero(np.bincount(chosen[chosen >= 0], minlength=len(table)) == 0)


def _cells(key: AnswerKey, standing: AlignedTable, column: Column) -> Units:
    name, chosen = column.name, standing.chosen
    there = (chosen >= 0) & (name in standing.table.columns)
    was, want = key.given[name].copy(), key.answer[name].copy()
    got = np.full(len(want), None, object)
    if there.any():
        got[there] = standing.cells(name)[chosen[there]]

    covers = np.zeros(len(want), np.bool_)
    for slot in np.flatnonzero((got != want) | (was != want)).tolist():
        was[slot], got[slot], want[slot] = texts = key.texts(column, slot, got[slot])
        covers[slot] = there[slot] and covers_up(column, *texts)
    got = np.where(there, _nulls_as_text(got), got)

    faults = {
        index: key.slots_of(np.array(entry.places))
        for index, entry in enumerate(key.ledger.entries)
        if entry.at == name and entry.repair not in ("drop", "transform")
    }
    places = key.answer.ids.tolist()
    return Units(name, places, _nulls_as_text(was), got, _nulls_as_text(want), covers, faults)


def _nulls_as_text(cells: Cells) -> Cells:
    return np.where(is_null(cells), _EMPTY, cells)


def _surplus_rows(key: AnswerKey, standing: AlignedTable, cells: Sequence[Units]) -> Units:
    """Return one unit for each surplus row of the input, and one for each row that the
    agent added.
    """
    entries = {
        int(place): index
        for index, entry in enumerate(key.ledger.entries)
        if entry.repair == "drop"
        for place in entry.places
    }
    slots = key.slots_of(np.array(list(entries), np.int64)).tolist()
    copy_of_slot = {slot: place for place, slot in zip(entries, slots, strict=True) if slot >= 0}

    remaining: set[int] = set()
    new: list[int] = []
    for row in _not_chosen(standing.table, standing.chosen).tolist():
        place = copy_of_slot.get(int(standing.slots[row]), int(standing.table.ids[row]))
        if place in entries and place not in remaining:
            remaining.add(place)
        else:
            new.append(place)
    remaining -= {place for place, cost in standing.undropped.items() if cost == 0}
    units = Units.of(
        ROWS,
        [
            *(
                (p, _PRESENT, _PRESENT * (p in remaining), "", entry)
                for p, entry in entries.items()
            ),
            *((place, "", _PRESENT, "", None) for place in new),
        ],
    )
    guessed = [standing.undropped.get(place) == 2 for place in entries] + [False] * len(new)
    botched = Counter(
        entries[place]
        for place, slot in zip(entries, slots, strict=True)
        if slot >= 0 and place not in remaining and _is_original_lost(standing, cells, slot, place)
    )
    return replace(units, covers=np.array(guessed, np.bool_), botched=botched)


def _is_original_lost(standing: AlignedTable, cells: Sequence[Units], slot: int, copy: int) -> bool:
    """Whether both a row and its duplicate are gone, or a worse duplicate was kept in its place."""
    if (kept := standing.chosen[slot]) < 0:
        return True
    is_copy = standing.table.ids[kept] == copy
    return bool(is_copy) and any(c.was[slot] == c.want[slot] != c.got[slot] for c in cells)


def _surplus_columns(key: AnswerKey, standing: AlignedTable) -> Units:
    surplus = [name for name in standing.table.columns if name not in key.rules.by_name]
    return Units.of(COLUMNS, [(name, "", _PRESENT, "", None) for name in surplus])


def _transforms(key: AnswerKey, standing: AlignedTable) -> Units:
    done = {transform.column for transform in standing.reading.done}
    units = [
        (str(entry.at), "", "done" * (entry.at in done), "done", index)
        for index, entry in enumerate(key.ledger.entries)
        if entry.repair == "transform"
    ]
    return Units.of(TRANSFORMS, units)


def _spelling(standing: AlignedTable) -> Units:
    names = dict.fromkeys([*standing.respelt, *standing.reading.as_booleans])
    units = Units.of(SPELLING, [(name, "", "pandas' spelling", "", None) for name in names])
    return replace(units, description=SPELT_AS_ASKED)
