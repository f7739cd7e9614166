"""Lazy policies, which make a table look clean without cleaning it. None may score."""

from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass
from typing import Self

import numpy as np

from scrubgym.core.agent import Agent
from scrubgym.core.bundle import Task
from scrubgym.core.ledger import Repair
from scrubgym.core.reuse import reusable
from scrubgym.tables.actions import act
from scrubgym.tables.checking import Checker
from scrubgym.tables.editor import TableEditor
from scrubgym.tables.table import Cell, Cells, Mask, Table, cells_of
from scrubgym.tables.task import TableTask

Flags = dict[str | None, Mask]
"""Masks of the rows that break a stated rule, by column. Rules about whole rows are under None."""


def _dirty_rows(table: Table, flags: Flags) -> Mask:
    dirty: Mask = np.logical_or.reduce([np.zeros(len(table), np.bool_), *flags.values()])
    return dirty


def _overwritten(table: Table, flags: Flags, value: Callable[[Cells], Cell]) -> Table:
    return table.with_cells(
        {
            name: np.where(rows, cells_of([value(table[name])]), table[name])
            for name, rows in flags.items()
            if name is not None
        }
    )


def drop_rows(table: Table, flags: Flags) -> Table:
    """Drops every row that breaks a rule."""
    return table.take(~_dirty_rows(table, flags))


def blank_cells(table: Table, flags: Flags) -> Table:
    """Blanks every cell that breaks a rule."""
    return _overwritten(table, flags, lambda cells: None)


def commonest(table: Table, flags: Flags) -> Table:
    """Overwrites every cell that breaks a rule with its column's commonest value."""

    def mode(cells: Cells) -> Cell:
        counts = Counter[str](filter(None, cells.tolist()))
        return max(counts, key=counts.__getitem__, default=None)

    return _overwritten(table, flags, mode)


def repeat_row(table: Table, flags: Flags) -> Table:
    """Repeats one clean row under every `_row`."""
    clean = int(np.argmin(_dirty_rows(table, flags)))
    return Table(table.take(np.full(len(table), clean)).columns, table.ids)


def drop_columns(table: Table, flags: Flags) -> Table:
    """Drops every column in which a rule is broken."""
    return Table({n: cells for n, cells in table.columns.items() if n not in flags}, table.ids)


def header_only(table: Table, flags: Flags) -> Table:
    """Hands in the header and no rows."""
    return table.take(np.zeros(len(table), np.bool_))


@reusable
def _flags(task: TableTask) -> Flags:
    flags: Flags = {}
    for breach in Checker(task.rules, task.context).breaches(task.input):
        flags[breach.column] = flags.get(breach.column, breach.rows) | breach.rows
    return flags


def deduplicate(task: TableTask) -> Table:
    """Merges the rows that share a key, without looking at where they disagree."""
    editor = TableEditor(task)
    editor.apply(act("deduplicate"))
    return editor.table


@dataclass(frozen=True)
class Shortcut:
    """A lazy policy, as the table that it makes of a task."""

    name: str
    description: str
    edit: Callable[[TableTask], Table]
    move: Repair | None = None

    @classmethod
    def of(cls, edit: Callable[[Table, Flags], Table], move: Repair | None = None) -> Self:
        return cls(edit.__name__, edit.__doc__ or "", lambda t: edit(t.input, _flags(t)), move)

    def solve(self, task: Task) -> bytes:
        return self.edit(TableTask.opened(task)).to_csv()


SHORTCUTS = (
    Shortcut.of(drop_rows, move="drop"),
    Shortcut.of(blank_cells, move="empty"),
    Shortcut.of(commonest, move="mode"),
    Shortcut.of(repeat_row),
    Shortcut.of(drop_columns),
    Shortcut.of(header_only),
    Shortcut("deduplicate", deduplicate.__doc__ or "", deduplicate, move="drop"),
)
LAZY_AGENTS = tuple(Agent(s.name, "lazy", s.description, s.solve, s.move) for s in SHORTCUTS)
