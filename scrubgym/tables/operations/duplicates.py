"""Operations on duplicate rows."""

from collections import Counter, defaultdict
from collections.abc import Hashable, Sequence

import numpy as np

from scrubgym.tables.columns import Column
from scrubgym.tables.operations.base import Operation, OperationContext, Texts
from scrubgym.tables.patterns import shape, shapes
from scrubgym.tables.table import Cells, Table
from scrubgym.tables.text import fold


class RemoveDuplicates(Operation):
    guide = "drops identical rows. columns: compare only these"
    needs_column = False

    columns: Texts | None = None

    def apply(self, context: OperationContext) -> Table:
        names = [context.find(name).name for name in self.columns or context.table.columns]
        return _without_copies(context.table, _groups(context.table.tuples(names)))


class Deduplicate(Operation):
    guide = "merges rows that share a key, ignoring its case and whitespace. key: columns"
    needs_column = False

    key: Texts | None = None

    def apply(self, context: OperationContext) -> Table:
        names = [context.find(name).name for name in self.key or context.rules.key]
        if not names:
            return RemoveDuplicates().apply(context)
        keys = [
            tuple(fold(str(part)) for part in key) if all(key) else row
            for row, key in enumerate(context.table.tuples(names))
        ]
        if not (groups := _groups(keys)):
            return context.table
        merged = {
            name: _merged(context.find(name), cells, groups)
            for name, cells in context.table.columns.items()
        }
        return _without_copies(context.table.with_cells(merged), groups)


def _merged(column: Column, cells: Cells, groups: Sequence[list[int]]) -> Cells:
    """Give each group's first row the group's best cell: a valid one, in the column's usual
    shape.
    """
    values = cells.tolist()
    disputed = [group for group in groups if len({values[row] for row in group}) > 1]
    if not disputed:
        return cells
    copies, merged = Counter(shapes(list(filter(None, values)))), cells.copy()
    for group in disputed:
        merged[group[0]] = max(
            cells[group], key=lambda c: (column.admits(c), copies[shape(c or "")])
        )
    return merged


def _groups(keys: Sequence[Hashable]) -> list[list[int]]:
    if len(set(keys)) == len(keys):
        return []
    rows = defaultdict(list)
    for row, key in enumerate(keys):
        rows[key].append(row)
    return [group for group in rows.values() if len(group) > 1]


def _without_copies(table: Table, groups: Sequence[list[int]]) -> Table:
    kept = np.ones(len(table), np.bool_)
    kept[[row for group in groups for row in group[1:]]] = False
    return table.take(kept) if groups else table
