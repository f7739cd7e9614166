"""The tabular environment: a table editor, and rewards if the task has a private half."""

from collections.abc import Mapping
from copy import copy
from dataclasses import dataclass
from typing import Any

from scrubgym.core.bundle import Bundle, Private, Task
from scrubgym.core.environment import Environment, StepOutcome
from scrubgym.core.replays import kept_for_replays
from scrubgym.envs.tabular.env.observation import Metrics, TableObservation
from scrubgym.envs.tabular.env.overview import Overview
from scrubgym.envs.tabular.env.rewards import RewardTracker, Rubric
from scrubgym.errors import ActionError
from scrubgym.tables.actions import TableAction
from scrubgym.tables.editor import Change, TableEditor
from scrubgym.tables.inspection import Page
from scrubgym.tables.task import TableTask
from scrubgym.tables.text import listed

_FIRST_FEEDBACK = "Inspect the table, mend it, and submit."


@dataclass(frozen=True)
class _ActionFeedback:
    """What the last action did, as far as the public half shows."""

    feedback: str
    error: str | None = None
    inspection: Page | None = None
    rows_cleaned: int = 0

    @classmethod
    def refusal(cls, reason: str) -> "_ActionFeedback":
        return cls(f"Nothing changed. {reason}", error=reason)


class TabularEnv(Environment[TableAction, TableObservation]):
    action_type = TableAction

    @classmethod
    def is_slow(cls, action: Mapping[str, Any]) -> bool:
        """An agent's own regular expression has to be compiled and run on a whole column."""
        params = action.get("params")
        return isinstance(params, dict) and "pattern" in params

    @staticmethod
    def prepare(bundle: Bundle) -> None:
        if bundle.private:
            _start_of(bundle.task, bundle.private)

    def output(self) -> bytes:
        _ = self._episode
        return self._editor.table.to_csv()

    def _begin(self, bundle: Bundle) -> None:
        self._rewards: RewardTracker | None = None
        self._overview: Overview | None = None
        if bundle.private:
            editor, self._overview, rewards = _start_of(bundle.task, bundle.private)
            self._editor, self._rewards = editor.fork(), copy(rewards)
        else:
            self._editor = TableEditor(TableTask.opened(bundle.task))
        self._report: _ActionFeedback | TableAction = _ActionFeedback(_FIRST_FEEDBACK)
        """An `inspect` changes nothing, so it waits here until an observation shows its page."""
        self._rubric: Rubric | None = None

    def _act(self, action: TableAction, *, last: bool) -> StepOutcome:
        change = None
        try:
            self._report, change = self._carry_out(action)
        except ActionError as error:
            self._refuse(str(error))
        reward = 0.0
        if self._rewards:
            reward, self._rubric = self._rewards.judge(action, self._editor.reading, change)
            reward = self._rubric.total if self._reward == "rubric" else reward
        return StepOutcome(reward, submitted=action.action_type == "submit")

    def _carry_out(
        self, action: TableAction
    ) -> tuple[_ActionFeedback | TableAction, Change | None]:
        if action.action_type == "submit":
            return _ActionFeedback("Submitted."), None
        if action.action_type == "inspect":
            return action, None
        change = self._editor.apply(action)
        feedback = f"{_described(change)} {change.remark}".strip()
        return _ActionFeedback(feedback, rows_cleaned=change.rows_touched), change

    def _inspected(self, action: TableAction) -> _ActionFeedback:
        try:
            page = self._editor.inspect(action, hide_breaches=self._hide_breaches)
        except ActionError as error:
            return _ActionFeedback.refusal(str(error))
        return _ActionFeedback("Nothing changed.", inspection=page)

    def _refuse(self, reason: str) -> None:
        self._report, self._rubric = _ActionFeedback.refusal(reason), None

    def _score(self) -> float | None:
        return max(0.0, self._rewards.progress) if self._rewards else None

    def _observe(self, shared: dict[str, Any]) -> TableObservation:
        if isinstance(self._report, TableAction):
            self._report = self._inspected(self._report)
        overview = self._overview = Overview.of(self._editor, self._overview)
        rewards = None if self._withholding else self._rewards
        hidden, column_info = self._hide_breaches, overview.column_info
        if hidden:
            column_info = [column.model_copy(update={"issues": None}) for column in column_info]
        return TableObservation(
            **shared,
            **vars(self._report),
            session_id=self._episode.id,
            dataset_preview=overview.preview,
            column_info=column_info,
            row_count=len(overview.table),
            issues_remaining=None if hidden else overview.issues,
            rubric=None if self._withholding else self._rubric,
            metrics=Metrics(
                **({} if hidden else overview.quality),
                cleaning_efficiency=rewards.cleaning_efficiency if rewards else None,
                action_appropriateness=rewards.action_appropriateness if rewards else None,
            ),
        )


@kept_for_replays
def _start_of(task: Task, private: Private) -> tuple[TableEditor, Overview, RewardTracker]:
    editor = TableEditor(TableTask.opened(task))
    return editor, Overview.of(editor), RewardTracker(editor.task, private)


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
