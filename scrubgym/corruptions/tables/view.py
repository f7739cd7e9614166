"""What a corruption can see during repair: the current table and the stated or inferred rules."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from itertools import filterfalse, islice
from typing import Any, TypeVar

import numpy as np

from scrubgym.tables.actions import MAX_ITEMS, TableAction, act
from scrubgym.tables.checking import Checker
from scrubgym.tables.columns import Column
from scrubgym.tables.rules import Rules
from scrubgym.tables.table import Cell, Cells, Mask, Table
from scrubgym.tables.task import TableTask

T = TypeVar("T")


class View:
    """What a corruption sees while it repairs: the table as it stands, and the known rules."""

    def __init__(self, task: TableTask) -> None:
        self.stated = task.rules
        self.context = task.context
        self.table: Table = task.input
        self.learn(task.rules)

    def learn(self, rules: Rules) -> None:
        """Replace the known rules, as the solver does when it finds unstated ones."""
        self.rules = rules
        self._suspects: dict[str, tuple[Cells, list[str]]] = {}
        self._checker = Checker(rules, self.context)
        derived = dict.fromkeys(rule.column for rule in rules.derivations)
        self._columns = [column for column in rules.columns if column.name not in derived]
        self._columns += [rules[name] for name in derived]

    def columns(self) -> list[Column]:
        """Return the columns, each after those that it is derived from."""
        return self._columns

    def is_suspect(self, column: Column) -> bool:
        """Whether any rule about the column is broken."""
        return column.name in [breach.column for breach in self._checker.breaches(self.table)]

    def suspects(self, column: Column) -> list[str]:
        """Return the distinct values that break the column's own rules, in order of appearance."""
        cells = self.table[column.name]
        seen, found = self._suspects.get(column.name, (None, []))
        if seen is not cells:
            found = list(filter(None, filterfalse(column.admits, dict.fromkeys(cells.tolist()))))
            self._suspects[column.name] = (cells, found)
        return found

    def corrections(self, column: Column, correct: Callable[[str], str | None]) -> dict[str, str]:
        """Map each invalid value to the result of `correct`, where that result is valid."""
        guesses = ((value, correct(value)) for value in self.suspects(column))
        return {value: guess for value, guess in guesses if guess and column.admits(guess)}

    def rows(self, where: Mask) -> list[int]:
        """Return the `_row` of each row that the mask selects."""
        ids: list[int] = self.table.ids[where].tolist()
        return ids

    def rows_with(self, column: Column, values: Iterable[Cell]) -> list[int]:
        """Return the `_row` of each row in which the column holds one of these values."""
        cells, wanted = self.table[column.name].tolist(), set(values)
        return self.rows(np.fromiter(map(wanted.__contains__, cells), np.bool_, len(cells)))


def in_batches(items: Iterable[T], size: int = MAX_ITEMS) -> Iterator[list[T]]:
    remaining = iter(items)
    while batch := list(islice(remaining, size)):
        yield batch


def remap(column: Column, corrections: Mapping[str, str]) -> Iterator[TableAction]:
    """Yield actions that replace values, using the operation that suits the column's type."""
    for batch in in_batches(corrections.items()):
        if column.type == "choice":
            yield act("handle_categories", column.name, mapping=dict(batch))
        else:
            yield act("correct_values", column.name, map=dict(batch))


def correct_rows(column: Column, rows: Sequence[int], **how: Any) -> Iterator[TableAction]:
    for batch in in_batches(rows):
        yield act("correct_values", column.name, **how, rows=batch)


def drop_rows(rows: Sequence[int]) -> Iterator[TableAction]:
    for batch in in_batches(rows):
        yield act("correct_values", drop_rows=batch)
