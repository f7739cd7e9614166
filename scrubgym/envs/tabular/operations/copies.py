"""Operations on rows that stand more than once."""

from collections import defaultdict
from collections.abc import Hashable, Sequence

import numpy as np

from scrubgym.envs.tabular.operations.base import Desk, Operation, Texts
from scrubgym.model.tables.table import Table
from scrubgym.model.tables.text import fold


class RemoveDuplicates(Operation):
    guide = "drops identical rows; needs no column"

    def apply(self, desk: Desk) -> Table:
        return _without_copies(desk.table, _groups(desk.table.tuples()))


class Deduplicate(Operation):
    guide = "merges rows that share a key, ignoring its case and whitespace. key: columns"

    key: Texts | None = None

    def apply(self, desk: Desk) -> Table:
        names = [desk.find(name).name for name in self.key or desk.rules.key]
        if not names:
            return RemoveDuplicates().apply(desk)
        keys = [
            tuple(fold(str(part)) for part in key) if all(key) else row
            for row, key in enumerate(desk.table.tuples(names))
        ]
        groups, merged = _groups(keys), {}
        for name, cells in desk.table.columns.items():
            column, merged[name] = desk.find(name), cells.copy()
            for group in groups:
                best = max(cells[group], key=lambda cell: (column.admits(cell), cell is not None))
                merged[name][group[0]] = best
        return _without_copies(desk.table.with_cells(merged), groups) if groups else desk.table


def _groups(keys: Sequence[Hashable]) -> list[list[int]]:
    rows = defaultdict(list)
    for row, key in enumerate(keys):
        rows[key].append(row)
    return [group for group in rows.values() if len(group) > 1]


def _without_copies(table: Table, groups: Sequence[list[int]]) -> Table:
    kept = np.ones(len(table), np.bool_)
    kept[[row for group in groups for row in group[1:]]] = False
    return table.take(kept) if groups else table
