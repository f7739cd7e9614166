"""The parsed private half of a table task, and the count of wrong units against it."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from scrubgym.core.bundle import Private
from scrubgym.core.ledger import Ledger
from scrubgym.core.reuse import reusable
from scrubgym.core.serial import from_json
from scrubgym.expectations.tables.spelling import PandasSpelling, by_value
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
    respelt: Mapping[str, Cells]
    """The columns that are in pandas' spelling, rewritten in the answer's."""
    undropped: Mapping[int, int]
    """The cost of each row that the brief asks to drop for a lost value, by `_row`, if it stayed.

    It is 0 if the row is whole again, 2 if the value was guessed wrongly, and otherwise 1.
    """
    wrong: int

    @property
    def table(self) -> Table:
        return self.reading.table

    def cells(self, name: str) -> Cells:
        """Return a column as it is compared with the answer."""
        return self.respelt.get(name, self.table[name])


class AnswerKey:
    @staticmethod
    def of(task: TableTask, private: Private) -> "AnswerKey":
        return _key(task, private.rules, private.files[ANSWER], private.ledger)

    def __init__(self, task: TableTask, rules: Rules, answer: Table, ledger: Ledger) -> None:
        self.task, self.rules, self.ledger = task, rules, ledger
        self.answer = task.untransformed(answer).table
        self.given = task.input.take(self.answer.ids - 1)
        """The input's rows, in the order of the answer's."""
        self._spellings: dict[str, PandasSpelling] = {}

        # This is indexed by `_row`, with a spare slot at each end for ids that the input never had.
        self._slots = np.full(len(task.input) + 2, -1)
        self._slots[self.answer.ids] = np.arange(len(self.answer))
        # The values that were lost, where the answer holds a filler or lacks the row.
        self._originals: dict[tuple[str, int], Cell] = {}
        self._to_drop: dict[int, tuple[str, Cell]] = {}
        for entry in self.ledger.entries:
            if entry.repair == "restore":
                continue
            for place, original in zip(map(int, entry.places), entry.clean, strict=True):
                if entry.at is None:
                    self._slots[place] = self._slots[int(original or 0)]
                elif entry.repair == "drop":
                    self._to_drop[place] = entry.at, original
                else:
                    self._originals[entry.at, int(self._slots[place])] = original

    @cached_property
    def start(self) -> AlignedTable:
        """The input, lined up with the answer."""
        return self.standing(self.task.untransformed(self.task.input))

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
        respelt = self._respelt(table)
        compared = table.with_cells(respelt)
        costs = {}
        for column in self.rules.columns:
            name, cells = column.name, compared.columns.get(column.name)
            if cells is None:
                costs[name] = np.ones(len(table), np.int8)
            elif before and before.table.columns.get(name) is table[name]:
                costs[name] = before.costs[name]
            elif same_rows and name in same_rows.table.columns:
                changed = np.flatnonzero(same_rows.cells(name) != cells)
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
        undropped = self._undropped(compared, slots)

        wrong = (
            int(row_costs[kept].sum())
            + (len(self.answer) - len(kept)) * len(costs)
            + (len(table) - len(kept) - len(undropped))
            + sum(undropped.values())
            + len(table.columns.keys() - costs.keys())
            + len({*respelt, *reading.as_booleans})
            + (len(self.rules.transforms) - len(reading.done))
        )
        return AlignedTable(reading, slots, costs, chosen, respelt, undropped, wrong)

    def texts(self, column: Column, slot: int, cell: Cell) -> tuple[Cell, Cell, Cell]:
        """Return a cell of the input, of the output and of the answer, as they are compared.

        Where a value was lost and the output has its true original, that is the right value.
        """
        given = self.given[column.name][slot]
        was, want = column.canonical(given), column.canonical(self.answer[column.name][slot])
        if cell == given:  # A fault that is left alone stays one, even if it rounds to the answer.
            return was, was, want
        if (got := by_value(column, cell)) == by_value(column, want):
            return was, want, want
        original = self._originals.get((column.name, slot))
        is_restored = original is not None and got == by_value(column, original)
        return was, got, got if is_restored else want

    def _respelt(self, table: Table) -> dict[str, Cells]:
        respelt = {}
        for column in self.rules.columns:
            name, cells = column.name, table.columns.get(column.name)
            if cells is None or column.is_number or cells is self.task.input[name]:
                continue
            if name not in self._spellings:
                self._spellings[name] = PandasSpelling(column, self.given[name], self.answer[name])
            if (rewritten := self._spellings[name].respelt(cells)) is not None:
                respelt[name] = rewritten
        return respelt

    def _costs(self, column: Column, cells: Cells, slots: Indices) -> Costs:
        costs = np.zeros(len(cells), np.int8)
        answer = self.answer[column.name][slots]
        for row in np.flatnonzero((cells != answer) & (slots >= 0)).tolist():
            was, got, want = self.texts(column, int(slots[row]), cells[row])
            if got != want:
                costs[row] = 1 + covers_up(column, was, got, want)
        return costs

    def _undropped(self, table: Table, slots: Indices) -> dict[int, int]:
        costs: dict[int, int] = {}
        for row in np.flatnonzero(slots < 0).tolist() if self._to_drop else ():
            if (place := int(table.ids[row])) in self._to_drop:
                costs[place] = min(costs.get(place, 2), self._cost_of_keeping(table, row, place))
        return costs

    def _cost_of_keeping(self, table: Table, row: int, place: int) -> int:
        lost, original = self._to_drop[place]
        whole = True
        for column in self.rules.columns:
            given = self.task.input[column.name][place - 1]
            cells = table.columns.get(column.name)
            got = None if cells is None else by_value(column, cells[row])
            want = by_value(column, original if column.name == lost else given)
            if column.name == lost and got != want and column.admits(got):
                return 2
            whole &= got == want
        return 0 if whole else 1


@reusable
def _key(task: TableTask, rules: str, answer: bytes, ledger: Ledger) -> AnswerKey:
    return AnswerKey(task, from_json(Rules, rules), Table.from_csv(answer), ledger)


def covers_up(column: Column, was: Cell, got: Cell, want: Cell) -> bool:
    """Whether a wrong cell was blanked, or changed to a value that obeys its column's rules."""
    return was != want and got != was and (got is None or column.admits(got))
