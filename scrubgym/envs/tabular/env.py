"""The tabular environment: a workbench, and a referee if there is an answer to judge by."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from scrubgym.envs.base import Environment, Step
from scrubgym.envs.tabular.inspection import Page, Value, shown
from scrubgym.envs.tabular.observation import PREVIEW_ROWS, ColumnInfo, Metrics, TableObservation
from scrubgym.envs.tabular.referee import Referee, Rubric
from scrubgym.envs.tabular.workbench import Change, Workbench
from scrubgym.errors import ActionError
from scrubgym.model.bundle import Bundle
from scrubgym.model.tables.actions import TableAction
from scrubgym.model.tables.checking import Breach
from scrubgym.model.tables.table import ROW, Cells
from scrubgym.model.tables.task import TableTask
from scrubgym.model.tables.text import listed


@dataclass(frozen=True)
class _Report:
    """What the last action did, as far as the public half shows."""

    feedback: str
    error: str | None = None
    inspection: Page | None = None
    rows_cleaned: int = 0


class TabularEnv(Environment[TableAction, TableObservation]):
    action_type = TableAction

    def output(self) -> bytes:
        _ = self._episode
        return self._bench.table.to_csv()

    def _begin(self, bundle: Bundle) -> None:
        task = TableTask.opened(bundle.task)
        self._bench = Workbench(task)
        self._referee = Referee(task, bundle.private) if bundle.private else None
        self._report = _Report("Inspect the table, mend it, and submit.")
        self._rubric: Rubric | None = None
        self._nulls: dict[str, tuple[Cells, int]] = {}

    def _act(self, action: TableAction, *, last: bool) -> Step:
        try:
            self._report = self._carry_out(action)
        except ActionError as error:
            self._refuse(str(error))
        reward = 0.0
        if self._referee:
            reward, self._rubric = self._referee.judge(action, self._bench.reading)
            reward = self._rubric.total if self._reward == "rubric" else reward
        return Step(reward, submitted=action.action_type == "submit")

    def _carry_out(self, action: TableAction) -> _Report:
        if action.action_type == "submit":
            return _Report("Submitted.")
        if action.action_type == "inspect":
            return _Report("Nothing changed.", inspection=self._bench.inspect(action))
        change = self._bench.apply(action)
        return _Report(_described(change), rows_cleaned=change.rows_touched)

    def _refuse(self, reason: str) -> None:
        self._report = _Report(f"Nothing changed. {reason}", error=reason)
        self._rubric = None

    def _score(self) -> float | None:
        return max(0.0, self._referee.progress) if self._referee else None

    def _observe(self, shared: dict[str, Any]) -> TableObservation:
        breaches, table = self._bench.breaches(), self._bench.table
        issues = Counter[str | None]()
        for breach in breaches:
            issues[breach.column] += breach.count
        preview: list[dict[str, Value]] = [{ROW: id_} for id_ in table.ids[:PREVIEW_ROWS].tolist()]
        for name, cells in table.columns.items():
            for row, cell in zip(preview, cells[:PREVIEW_ROWS].tolist(), strict=True):
                row[name] = shown(cell)
        return TableObservation(
            **shared,
            **vars(self._report),
            session_id=self._episode.id,
            dataset_preview=preview,
            column_info=[self._column_info(name, issues[name]) for name in table.columns],
            row_count=len(table),
            issues_remaining=issues.total(),
            rubric=None if self._withholding else self._rubric,
            metrics=self._metrics(breaches),
        )

    def _column_info(self, name: str, issues: int) -> ColumnInfo:
        cells, stated = self._bench.table[name], self._bench.task.rules.by_name.get(name)
        counted, nulls = self._nulls.get(name, (None, 0))
        if counted is not cells:
            nulls = len(cells) - int(np.count_nonzero(cells))
            self._nulls[name] = (cells, nulls)
        return ColumnInfo(
            name=name, type=stated.type if stated else "int", missing=nulls, issues=issues
        )

    def _metrics(self, breaches: Sequence[Breach]) -> Metrics:
        table, rules = self._bench.reading.table, self._bench.task.rules
        rows, cells = len(table), len(table) * len(table.columns)
        required = rows * sum(not column.nullable for column in rules.columns)
        missing = sum(b.count for b in breaches if b.problem == "missing")
        repeated = sum(
            b.count for b in breaches if b.problem == "repeated" and b.column in (None, *rules.key)
        )
        mistyped = sum(
            not rules[b.column].is_typed(cell)
            for b in breaches
            if b.problem == "invalid" and b.column
            for cell in table[b.column][b.rows].tolist()
        )
        referee = None if self._withholding else self._referee
        return Metrics(
            data_quality_score=_share_without(sum(b.count for b in breaches), cells),
            completeness_ratio=_share_without(missing, required),
            uniqueness_ratio=_share_without(repeated, rows),
            type_consistency=_share_without(mistyped, cells - missing),
            cleaning_efficiency=referee.cleaning_efficiency if referee else None,
            action_appropriateness=referee.action_appropriateness if referee else None,
        )


def _share_without(bad: int, total: int) -> float:
    return max(0.0, 1 - bad / total) if total else 1.0


def _described(change: Change) -> str:
    counts = [
        *(("changed", len(ids), "cell", f" in `{name}`") for name, ids in change.cells.items()),
        ("dropped", len(change.dropped), "row", ""),
        ("brought back", len(change.restored), "row", ""),
        ("removed", len(change.columns_gone), "column", ""),
        ("added", len(change.columns_new), "column", ""),
    ]
    parts = [f"{verb} {n} {noun}{'s' * (n > 1)}{where}" for verb, n, noun, where in counts if n]
    sentence = listed(parts) if parts else "nothing changed"
    return f"{sentence[0].upper()}{sentence[1:]}."
