"""The results of grading one output, and of grading a whole run."""

from collections.abc import Iterable
from statistics import fmean
from typing import Any, Literal

from pydantic import BaseModel, ConfigDict, computed_field, model_validator

from scrubgym.core.bundle import Difficulty
from scrubgym.core.rubric import JsonRubric

SCORING_VERSION = 2
"""Raise this whenever an output could get another score on the same task."""

Status = Literal["graded", "missing", "unreadable", "errored"]


class _Frozen(BaseModel):
    model_config = ConfigDict(frozen=True)


class Fixed(_Frozen):
    """How many units of one corruption kind were repaired."""

    fixed: int
    of: int


class Tokens(_Frozen):
    """The prompt and completion tokens that a model used in one episode."""

    prompt: int
    completion: int


class Steps(_Frozen):
    """The steps of one episode. One is wasted if the agent's reply was not an action."""

    taken: int
    wasted: int


class Selection(_Frozen):
    """The part of a corpus that a run was asked to play."""

    split: str | None
    limit: int | None
    of: int
    """How many tasks the whole corpus has."""


class Result(_Frozen):
    id: str
    env: str
    task: str
    difficulty: Difficulty
    level: int | None = None
    split: str
    anchor: bool = False
    certified: bool = True
    repeat: int = 0
    """The index of this attempt at the task, from 0. A run with repeats has a result for each."""
    status: Status
    score: float | None
    """The score, from 0 to 1. It is None only for `errored`, which is excluded from every mean."""
    passed: bool = False
    """Whether the bundle's whole Great Expectations suite succeeded."""
    reason: str | None = None
    checksum: str | None = None
    """The checksum of the output that was graded, if one could be read."""
    wrong_before: int | None = None
    wrong_after: int | None = None
    by_kind: dict[str, Fixed] = {}
    spoilt: int = 0
    rows_lost: int = 0
    precision: float | None = None
    recall: float | None = None
    f1: float | None = None
    failed: tuple[str, ...] = ()
    """The descriptions of the expectations that failed."""
    rubric: JsonRubric | None = None
    tokens: Tokens | None = None
    steps: Steps | None = None
    """None for an agent that hands in a file without taking steps."""


class Evaluation(_Frozen):
    """One agent's results on one corpus."""

    format: Literal[1] = 1
    scoring: int = SCORING_VERSION
    """The scoring version that gave these results."""
    agent: str
    corpus: str
    """The corpus's fingerprint."""
    self_reported: bool = False
    """Whether the outputs were submitted from outside, with no record of how they were made."""
    selection: Selection | None = None
    """The tasks that were run, or None for the whole corpus. Other tasks have no result."""
    tasks: tuple[Result, ...]

    @model_validator(mode="before")
    @classmethod
    def _stored_without_a_version(cls, data: Any) -> Any:
        """Results that were stored before they named their scoring version are of version 1."""
        return {"scoring": 1, **data} if isinstance(data, dict) and "format" in data else data

    @computed_field  # type: ignore[prop-decorator]
    @property
    def score(self) -> float | None:
        """The mean score, excluding anchors, which an agent may have seen in an earlier release."""
        return mean_score(result for result in self.tasks if not result.anchor)

    @computed_field  # type: ignore[prop-decorator]
    @property
    def anchor_score(self) -> float | None:
        return mean_score(result for result in self.tasks if result.anchor)

    @computed_field  # type: ignore[prop-decorator]
    @property
    def errored(self) -> int:
        return sum(result.status == "errored" for result in self.tasks)

    def by_task(self) -> dict[str, list[Result]]:
        """Group the results by task name, excluding anchors."""
        groups: dict[str, list[Result]] = {}
        for result in (result for result in self.tasks if not result.anchor):
            groups.setdefault(result.task, []).append(result)
        return groups


def mean_score(results: Iterable[Result]) -> float | None:
    scores = [result.score for result in results if result.score is not None]
    return fmean(scores) if scores else None
