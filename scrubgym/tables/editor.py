"""A table being repaired, with its undo history. It has access to the public half only."""

from copy import copy
from dataclasses import dataclass, field, replace

import numpy as np

from scrubgym.core.reuse import reusable
from scrubgym.errors import ActionError
from scrubgym.tables.actions import TableAction
from scrubgym.tables.checking import Breach, Checker
from scrubgym.tables.inspection import Inspect, Page
from scrubgym.tables.operations import OPERATIONS
from scrubgym.tables.operations.base import OperationContext
from scrubgym.tables.operations.legacy import LEGACY_OPERATIONS, current_name
from scrubgym.tables.table import Indices, Table
from scrubgym.tables.task import TableTask, Untransformed

_NONE: Indices = np.array([], np.int64)


@dataclass(frozen=True)
class Change:
    """The difference between two states of a table. Rows are given by their `_row`."""

    cells: dict[str, Indices] = field(default_factory=dict)
    dropped: Indices = field(default_factory=_NONE.copy)
    restored: Indices = field(default_factory=_NONE.copy)
    columns_gone: tuple[str, ...] = ()
    columns_new: tuple[str, ...] = ()
    remark: str = ""
    """What the operation says that it could not do."""

    @classmethod
    def between(cls, before: Table, after: Table) -> "Change":
        """Compare two states. Operations preserve row order, so the rows in both states line up."""
        dropped = restored = _NONE
        if before.ids is not after.ids:
            stays, stayed = before.among(after.ids), after.among(before.ids)
            dropped, restored = before.ids[~stays], after.ids[~stayed]
            before, after = before.take(stays), after.take(stayed)
        cells = {
            name: rows
            for name, new in after.columns.items()
            if (old := before.columns.get(name, new)) is not new
            and len(rows := after.ids[old != new])
        }
        gone = tuple(name for name in before.columns if name not in after.columns)
        added = tuple(name for name in after.columns if name not in before.columns)
        return cls(cells, dropped, restored, gone, added)

    def __bool__(self) -> bool:
        rows = len(self.dropped) + len(self.restored)
        return bool(self.cells or rows or self.columns_gone or self.columns_new)

    @property
    def rows_touched(self) -> int:
        return len({*np.concatenate([self.dropped, self.restored, *self.cells.values()]).tolist()})


class TableEditor:
    def __init__(self, task: TableTask) -> None:
        self.task = task
        self.table = task.input
        self._reading: Untransformed | None = None
        self._history: list[Table] = []
        self._checker = Checker(task.rules, task.context)

    def fork(self) -> "TableEditor":
        """Return an editor in the same state, which another thread can use."""
        fork = copy(self)
        fork.task = replace(self.task, _readings={})
        fork._history, fork._checker = list(self._history), self._checker.fork()
        return fork

    @property
    def reading(self) -> Untransformed:
        """The table with its transforms undone. A solver never asks for it."""
        if self._reading is None:
            self._reading = self.task.untransformed(self.table)
        return self._reading

    def breaches(self) -> list[Breach]:
        """Return the violations of the stated rules, checked with any requested transform
        undone.
        """
        return self._checker.breaches(self.reading.table)

    def inspect(self, action: TableAction, *, hide_breaches: bool = False) -> Page:
        breaches = None if hide_breaches else self.breaches()
        return Inspect.given(action.params).look(_context(self.task, self.table, action), breaches)

    def apply(self, action: TableAction) -> Change:
        """Carry out an operation or `undo`. If it raises ActionError, nothing has changed."""
        before = self.table
        if is_undo := current_name(action.action_type) == "undo":
            if not self._history:
                raise ActionError("There is nothing to undo.")
            after = self._history.pop()
            change = Change.between(before, after)
        else:
            after, change = _applied(self.task, before, action)
        if change:
            self._history += [] if is_undo else [before]
            self.table, self._reading = after, None
        return change


@reusable
def _applied(task: TableTask, table: Table, action: TableAction) -> tuple[Table, Change]:
    kind = OPERATIONS.get(action.action_type) or LEGACY_OPERATIONS[action.action_type]
    operation, context = kind.given(action.params), _context(task, table, action)
    after = operation.apply(context)
    remark = operation.remark(OperationContext(task, after, context.named))
    change = Change.between(table, after)
    return after, replace(change, remark=remark) if remark else change


def _context(task: TableTask, table: Table, action: TableAction) -> OperationContext:
    name, index, names = action.column, action.column_index, list(table.columns)
    if name is None and index is not None:
        if not 0 <= index < len(names):
            raise ActionError(f"There is no column {index}; they run from 0 to {len(names) - 1}.")
        name = names[index]
    return OperationContext(task, table, name)
