"""Tries the lazy policies on a draw, without writing their tables to files and reading them."""

from collections.abc import Iterator

from scrubgym.core.bundle import Private, Task
from scrubgym.envs.tabular.baselines.lazy import SHORTCUTS
from scrubgym.expectations.score import progress
from scrubgym.expectations.tables.key import AnswerKey
from scrubgym.tables.task import TableTask


def shortcut_scores(task: Task, private: Private) -> Iterator[tuple[str, float]]:
    """Score each table as the environment scores a step, which compares only the changed cells."""
    key = AnswerKey.of(TableTask.opened(task), private)
    for shortcut in SHORTCUTS:
        if shortcut.move:
            end = key.standing(key.task.untransformed(shortcut.edit(key.task)), key.start)
            yield shortcut.name, max(0.0, progress(key.start.wrong, end.wrong))
