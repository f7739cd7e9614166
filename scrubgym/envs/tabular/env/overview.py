"""The summary of the table in every observation. Parts that a step did not change are reused."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np

from scrubgym.envs.tabular.env.observation import PREVIEW_ROWS, ColumnInfo
from scrubgym.tables.checking import Breach
from scrubgym.tables.editor import TableEditor
from scrubgym.tables.inspection import ShownValue, shown
from scrubgym.tables.table import ROW, Cells, Table


@dataclass(frozen=True)
class _ColumnSummary:
    """The cached summary of one column, with the cells from which it was computed."""

    cells: Cells
    info: ColumnInfo
    first: list[str | None]


@dataclass(frozen=True)
class Overview:
    table: Table
    columns: dict[str, _ColumnSummary]
    issues: int
    quality: dict[str, float]
    """The metrics that come from the stated rules."""
    mistyped: dict[str, tuple[Breach, int]]

    @classmethod
    def of(cls, editor: TableEditor, before: Self | None = None) -> Self:
        if before and before.table is editor.table:
            return before
        breaches, issues = editor.breaches(), Counter[str | None]()
        for breach in breaches:
            issues[breach.column] += breach.count
        columns = {
            name: _summary(editor, name, issues[name], before.columns.get(name) if before else None)
            for name in editor.table.columns
        }
        mistyped = _mistyped(editor, breaches, before.mistyped if before else {})
        quality = _quality(editor, breaches, sum(count for _, count in mistyped.values()))
        return cls(editor.table, columns, issues.total(), quality, mistyped)

    @property
    def column_info(self) -> list[ColumnInfo]:
        return [seen.info for seen in self.columns.values()]

    @cached_property
    def preview(self) -> list[dict[str, ShownValue]]:
        names, ids = [ROW, *self.columns], self.table.ids[:PREVIEW_ROWS].tolist()
        rows = zip(ids, *(seen.first for seen in self.columns.values()), strict=True)
        return [dict(zip(names, row, strict=True)) for row in rows]


def _summary(
    editor: TableEditor, name: str, issues: int, before: _ColumnSummary | None
) -> _ColumnSummary:
    cells = editor.table[name]
    if before and before.cells is cells and before.info.issues == issues:
        return before
    stated, nulls = editor.task.rules.by_name.get(name), len(cells) - int(np.count_nonzero(cells))
    info = ColumnInfo(
        name=name, type=stated.type if stated else "int", missing=nulls, issues=issues
    )
    return _ColumnSummary(cells, info, list(map(shown, cells[:PREVIEW_ROWS].tolist())))


def _mistyped(
    editor: TableEditor, breaches: Sequence[Breach], before: dict[str, tuple[Breach, int]]
) -> dict[str, tuple[Breach, int]]:
    """Return each column's invalid cells, and how many of those are not even of its type."""
    found = {}
    for breach in breaches:
        if breach.problem == "invalid" and (name := breach.column):
            counted, count = before.get(name, (None, 0))
            if counted is not breach:
                invalid = editor.reading.table[name][breach.rows].tolist()
                count = len(invalid) - sum(map(editor.task.rules[name].is_typed, invalid))
            found[name] = (breach, count)
    return found


def _quality(editor: TableEditor, breaches: Sequence[Breach], mistyped: int) -> dict[str, float]:
    table, rules = editor.reading.table, editor.task.rules
    rows, cells = len(table), len(table) * len(table.columns)
    required = rows * sum(not column.nullable for column in rules.columns)
    missing = sum(b.count for b in breaches if b.problem == "missing")
    repeated = sum(
        b.count for b in breaches if b.problem == "repeated" and b.column in (None, *rules.key)
    )
    return {
        "data_quality_score": _share_without(sum(b.count for b in breaches), cells),
        "completeness_ratio": _share_without(missing, required),
        "uniqueness_ratio": _share_without(repeated, rows),
        "type_consistency": _share_without(mistyped, cells - missing),
    }


def _share_without(bad: int, total: int) -> float:
    return max(0.0, 1 - bad / total) if total else 1.0
