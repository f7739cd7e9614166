"""The SQLite environment. The answer is not looked at until the episode ends."""

from dataclasses import dataclass, replace
from typing import Any

from scrubgym.core.bundle import Bundle
from scrubgym.core.environment import Environment, StepOutcome
from scrubgym.envs.sqlite.env.actions import SqlAction
from scrubgym.envs.sqlite.env.observation import (
    Shown,
    SqlObservation,
    cut,
    describe_result,
    describe_schema_change,
    first_rows,
)
from scrubgym.envs.sqlite.grade.alignment import align
from scrubgym.envs.sqlite.task import INPUT
from scrubgym.errors import UnreadableError
from scrubgym.expectations.score import tally
from scrubgym.sandbox.sql.pool import PoolName, SqlError
from scrubgym.sandbox.sql.session import SqlSession


@dataclass(frozen=True)
class _QueryFeedback:
    feedback: str
    error: str | None = None
    rows_affected: int = 0
    query_result: list[dict[str, Shown]] | None = None


@dataclass(frozen=True)
class _Grade:
    output: bytes
    score: float
    unreadable: str | None = None


class SqliteEnv(Environment[SqlAction, SqlObservation]):
    action_type = SqlAction
    pays_at_end = True
    blocks = True

    def output(self) -> bytes:
        _ = self._episode
        return self._session.database

    def _begin(self, bundle: Bundle) -> None:
        pool: PoolName = "grading" if self._trusted else "agents"
        self._session = SqlSession(bundle.task.files[INPUT], bundle.task.id, pool)
        self._report = _QueryFeedback("Look at the data, do the work, and submit.")
        self._grade: _Grade | None = None

    def _act(self, action: SqlAction, *, last: bool) -> StepOutcome:
        if action.query and action.query.strip():
            self._query(action.query)
        elif action.submit:
            self._report = _QueryFeedback("")
        else:
            self._refuse("Give a `query`, or set `submit`.")
        if not (action.submit or last):
            return StepOutcome(0.0, submitted=False)

        score = self._score()
        endings = ["Submitted." if action.submit else "The steps have run out."]
        if self._grade and (reason := self._grade.unreadable):
            endings.append(f"The database could not be graded: {reason}.")
        feedback = " ".join([self._report.feedback, *endings]).strip()
        self._report = replace(self._report, feedback=feedback)
        return StepOutcome(score or 0.0, action.submit)

    def _query(self, sql: str) -> None:
        before = self._session.schema
        try:
            result = self._session.run(sql)
        except SqlError as error:
            self._report = _QueryFeedback(f"Nothing changed: {error}.", error=str(error))
            return
        rows = first_rows(result)
        told = [
            *describe_schema_change(before, self._session.schema),
            *describe_result(result, rows),
        ]
        self._report = _QueryFeedback(
            " ".join(told) or "Done.", None, result.changes, rows if result.columns else None
        )

    def _refuse(self, reason: str) -> None:
        self._report = _QueryFeedback(f"Nothing changed. {reason}", error=reason)

    def _score(self) -> float | None:
        bundle, output = self._episode.bundle, self.output()
        if bundle.private is None:
            return None
        if self._grade is None or self._grade.output != output:
            try:
                score = tally(align(bundle.task, bundle.private, output)).score
                self._grade = _Grade(output, score)
            except UnreadableError as error:
                self._grade = _Grade(output, 0.0, str(error))
        return self._grade.score

    def _observe(self, shared: dict[str, Any]) -> SqlObservation:
        schema = "\n".join(f"{statement};" for statement in self._session.schema.values())
        return SqlObservation(
            **shared, **vars(self._report), session_id=self._episode.id, schema_info=cut(schema)
        )
