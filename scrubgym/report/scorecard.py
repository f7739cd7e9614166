"""What the report needs of an evaluation. It is small, so many can be held at once."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import pandas as pd

from scrubgym.core.results import Evaluation, Fixed, Result
from scrubgym.corpus.outputs import Outputs

_MAX_WORST = 9
_MAX_CAUSES = 3

_LABELS = {"id": "str", "family": "str", "task": "str", "difficulty": "str", "split": "str"}
_FLAGS = dict.fromkeys(("anchor", "certified", "missing", "unreadable", "errored"), "bool")
_NUMBERS = dict.fromkeys(("score", "passed", "spoilt", "rows_lost", "prompt", "completion"), "f8")
_COLUMNS = _LABELS | _FLAGS | _NUMBERS | dict.fromkeys(("steps", "wasted_steps", "level"), "f8")

ByKind = dict[str, dict[str, Fixed]]
"""The units fixed, by family and then by corruption."""


class Crash(NamedTuple):
    """One reason for which episodes gave no output."""

    cause: str
    episodes: int
    first: Result


@dataclass(frozen=True, eq=False)
class Scorecard:
    agent: str
    self_reported: bool
    outputs: Outputs
    """Where the outputs were when they were graded."""
    episodes: pd.DataFrame
    """A row for each result. A number that the result does not have is NaN."""
    by_kind: Mapping[bool, ByKind]
    """The units fixed, keyed by whether the tasks are certified. Anchors are excluded."""
    worst: Sequence[Result]
    """The worst results: the worst of each task name, then the second worst of each, and so on."""
    crashes: Sequence[Crash]
    """The commonest reasons for which the agent crashed or could not be reached."""
    uncounted: int
    """The missing and unreadable outputs that `by_kind` omits, as an older version graded them."""
    scoring: int
    """The scoring version that gave the results."""
    version: int = 1
    """How many different sets of outputs were graded under this name, if it is a submission."""

    @classmethod
    def of(cls, evaluation: Evaluation, outputs: Outputs) -> "Scorecard":
        results = evaluation.tasks
        episodes = pd.DataFrame(map(_row, results), columns=list(_COLUMNS)).astype(_COLUMNS)
        by_kind = {
            certified: _by_kind(r for r in results if r.certified == certified and not r.anchor)
            for certified in (True, False)
        }
        agent, self_reported = evaluation.agent, evaluation.self_reported
        uncounted = sum(r.status in ("missing", "unreadable") and not r.by_kind for r in results)
        worst, crashes = _worst(results), _crashes(results)
        return cls(
            agent,
            self_reported,
            outputs,
            episodes,
            by_kind,
            worst,
            crashes,
            uncounted,
            evaluation.scoring,
        )


def badness(result: Result) -> float:
    """Return the ratio of wrong units after to before.

    Unlike the score, it ranks outputs that score 0.
    """
    if result.wrong_before and result.wrong_after is not None:
        return result.wrong_after / result.wrong_before
    return 1


def _row(result: Result) -> tuple[object, ...]:
    status, tokens, steps = result.status, result.tokens, result.steps
    return (
        *(result.id, result.env, result.task, result.difficulty, result.split),
        *(result.anchor, result.certified),
        *(status == "missing", status == "unreadable", status == "errored"),
        *((None, None) if result.score is None else (result.score, result.passed)),
        *((result.spoilt, result.rows_lost) if status == "graded" else (None, None)),
        *((tokens.prompt, tokens.completion) if tokens else (None, None)),
        *((steps.taken, steps.wasted) if steps else (None, None)),
        result.level,
    )


def _by_kind(results: Iterable[Result]) -> ByKind:
    fixed, units = Counter[tuple[str, str]](), Counter[tuple[str, str]]()
    for result in results:
        for kind, tally in result.by_kind.items():
            fixed[result.env, kind] += tally.fixed
            units[result.env, kind] += tally.of
    by_kind: ByKind = {}
    for (family, kind), count in sorted((+units).items()):
        by_kind.setdefault(family, {})[kind] = Fixed(fixed=fixed[family, kind], of=count)
    return by_kind


def _cause(result: Result) -> str:
    """A missing output's reason names the file, and then says what happened to the agent."""
    reason = result.reason or ""
    return reason.partition(". ")[2] if result.status == "missing" else reason


def _crashes(results: Iterable[Result]) -> list[Crash]:
    by_cause = defaultdict(list)
    for result in results:
        if result.status in ("errored", "missing"):
            by_cause[_cause(result)].append(result)
    found = [Crash(cause, len(alike), alike[0]) for cause, alike in by_cause.items() if cause]
    return sorted(found, key=lambda crash: -crash.episodes)[:_MAX_CAUSES]


def _has_something_to_show(result: Result) -> bool:
    """A missing output shows nothing unless steps led to it. Crashes are listed separately."""
    if result.status == "missing":
        return result.steps is not None and not _cause(result)
    return result.status != "errored" and not result.passed


def _worst(results: Iterable[Result]) -> list[Result]:
    """Pick the worst results to show, keeping a task's worst repeat."""
    failures = filter(_has_something_to_show, results)
    by_name: dict[str, dict[str, Result]] = defaultdict(dict)
    for result in sorted(failures, key=badness, reverse=True):
        by_name[result.task].setdefault(result.id, result)
    turns = [turn for tasks in by_name.values() for turn in enumerate(tasks.values())]
    turns.sort(key=lambda turn: (turn[0], -badness(turn[1])))
    return [result for _, result in turns[:_MAX_WORST]]
