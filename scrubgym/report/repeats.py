"""pass@k and pass^k, from several tries at each task."""

from math import comb
from statistics import fmean

import pandas as pd

from scrubgym.corpus.manifest import StoredFile


class Passes(StoredFile):
    """The chances that `k` tries at a task pass, as means over the tasks."""

    k: int
    at_least_once: float
    """pass@k."""
    every_time: float
    """pass^k."""
    tasks: int
    """The number of tasks that have at least `k` episodes with a score."""


def passes_in(episodes: pd.DataFrame) -> tuple[Passes, ...]:
    """Return the figures for k = 2, 4, 8 and so on, and for the most tries that any task has.

    Each is the mean over every way to choose k of a task's tries, and so is unbiased.
    """
    by_task = episodes.dropna(subset="passed").groupby("id")["passed"]
    counts = [
        (int(n), int(passed)) for n, passed in zip(by_task.size(), by_task.sum(), strict=True)
    ]
    most = max((tries for tries, _ in counts), default=0)
    doublings = (1 << power for power in range(1, most.bit_length()))
    return tuple(_passes(counts, k) for k in sorted({*doublings, most}) if k > 1)


def _passes(counts: list[tuple[int, int]], k: int) -> Passes:
    enough = [(tries, passed) for tries, passed in counts if tries >= k]
    return Passes(
        k=k,
        at_least_once=fmean(1 - comb(n - passed, k) / comb(n, k) for n, passed in enough),
        every_time=fmean(comb(passed, k) / comb(n, k) for n, passed in enough),
        tasks=len(enough),
    )
