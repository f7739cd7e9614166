"""The parsed private half of a table task, and the count of wrong units against it."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from scrubgym.core.bundle import Private
from scrubgym.core.serial import from_json
from scrubgym.tables.columns import Column
from scrubgym.tables.rules import Rules
from scrubgym.tables.table import Cell, Cells, Indices, Table
from scrubgym.tables.task import ANSWER, TableTask, Untransformed

Costs = NDArray[np.int8]


@dataclass(frozen=True)
class AlignedTable:
    """One state of a table, lined up with the answer."""

    reading: Untransformed
    slots: Indices
    """For each row, the index of the answer's row that it matches or duplicates, or -1 if none."""
    costs: Mapping[str, Costs]
    """For each cell: 0 if it is right, 1 if it is wrong, and 2 if it is wrong and hides a fault."""
    chosen: Indices
    """For each row of the answer, its best copy in the table; -1 if the row is lost."""
    wrong: int

    @property
    def table(self) -> Table:
        return self.reading.table


class AnswerKey:
    def __init__(self, task: TableTask, private: Private) -> None:
        self.task, self.ledger = task, private.ledger
        self.rules = from_json(Rules, private.rules)
        self.answer = task.untransformed(Table.from_csv(private.files[ANSWER])).table
        self.given = task.input.take(self.answer.ids - 1)
        """The input's rows, in the order of the answer's."""

        # This is indexed by `_row`, with a spare slot at each end for ids that the input never had.
        self._slots = np.full(len(task.input) + 2, -1)
        self._slots[self.answer.ids] = np.arange(len(self.answer))
        for entry in self.ledger.entries:
            for place, original in zip(entry.places, entry.clean, strict=True):
                if entry.at is None and original:
                    self._slots[int(place)] = self._slots[int(original)]

    def slots_of(self, ids: Indices) -> Indices:
        slots: Indices = self._slots.take(ids, mode="clip")
        return slots

    def standing(self, reading: Untransformed, before: AlignedTable | None = None) -> AlignedTable:
        """Align a table with the answer.

        With `before`, only the changed cells are compared again.
        """
        table = reading.table
        slots = self.slots_of(table.ids)
        same_rows = before if before and before.table.ids is table.ids else None
        costs = {}
        for column in self.rules.columns:
            name, cells = column.name, table.columns.get(column.name)
            if cells is None:
                costs[name] = np.ones(len(table), np.int8)
            elif before and before.table.columns.get(name) is cells:
                costs[name] = before.costs[name]
            elif same_rows and name in same_rows.table.columns:
                changed = np.flatnonzero(same_rows.table[name] != cells)
                costs[name] = same_rows.costs[name].copy()
                costs[name][changed] = self._costs(column, cells[changed], slots[changed])
            else:
                costs[name] = self._costs(column, cells, slots)

        row_costs = np.add.reduce(list(costs.values()), dtype=np.int64)
        worst_first = np.argsort(-row_costs, kind="stable")
        chosen = np.full(len(self.answer) + 1, -1)
        chosen[slots[worst_first]] = worst_first  # The last write wins, and that is the best copy.
        chosen = chosen[:-1]
        kept = chosen[chosen >= 0]

        wrong = (
            int(row_costs[kept].sum())
            + (len(self.answer) - len(kept)) * len(costs)
            + (len(table) - len(kept))
            + len(table.columns.keys() - costs.keys())
            + (len(self.rules.transforms) - len(reading.done))
        )
        return AlignedTable(reading, slots, costs, chosen, wrong)

    def covers_up(self, column: Column, slot: int, got: Cell) -> bool:
        """Whether a wrong cell was blanked, or changed to a value that obeys its column's rules."""
        was = column.canonical(self.given[column.name][slot])
        was_wrong = was != column.canonical(self.answer[column.name][slot])
        return was_wrong and got != was and (got is None or column.admits(got))

    def _costs(self, column: Column, cells: Cells, slots: Indices) -> Costs:
        costs = np.zeros(len(cells), np.int8)
        want = self.answer[column.name][slots]
        for row in np.flatnonzero((cells != want) & (slots >= 0)).tolist():
            got = column.canonical(cells[row])
            if got != column.canonical(want[row]):
                untouched = cells[row] == self.given[column.name][slots[row]]
                costs[row] = 1 if untouched else 1 + self.covers_up(column, slots[row], got)
        return costs
