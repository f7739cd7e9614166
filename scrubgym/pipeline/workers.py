"""Running one function over many shards, in processes, with a progress bar."""

import os
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import as_completed
from dataclasses import dataclass
from typing import Protocol, TypeVar

from loky import ProcessPoolExecutor, cpu_count
from rich.console import Console
from rich.progress import MofNCompleteColumn, Progress


class Sized(Protocol):
    @property
    def tasks(self) -> int: ...


Job = TypeVar("Job", bound=Sized)
R = TypeVar("R")

_FEWEST_TASKS_FOR_PROCESSES = 100
"""Below this, starting the workers costs more than they save."""


@dataclass(frozen=True)
class Workers:
    count: int | None = None
    """One for each core if None."""

    def map(self, work: Callable[[Job], R], jobs: Sequence[Job], label: str) -> list[R]:
        """The results, in the order of the jobs."""
        console, results = Console(stderr=True), {}
        columns = (*Progress.get_default_columns(), MofNCompleteColumn())
        with Progress(*columns, console=console, redirect_stdout=False) as progress:
            bar = progress.add_task(f"{label:<22}", total=sum(job.tasks for job in jobs))
            for position, result in self._run(work, jobs):
                results[position] = result
                progress.advance(bar, jobs[position].tasks)
        return [results[position] for position in range(len(jobs))]

    def _run(self, work: Callable[[Job], R], jobs: Sequence[Job]) -> Iterator[tuple[int, R]]:
        count = min(len(jobs), self.count or cpu_count())
        little = self.count is None and sum(j.tasks for j in jobs) < _FEWEST_TASKS_FOR_PROCESSES
        if count <= 1 or little:
            yield from enumerate(map(work, jobs))
            return
        # loky neither forks, which is unsafe beside Dagster's threads, nor imports the caller's
        # script again, which would need a `__main__` guard in it.
        pool = ProcessPoolExecutor(count, env={"OPENBLAS_NUM_THREADS": "1", **os.environ})
        try:
            futures = {pool.submit(work, job): position for position, job in enumerate(jobs)}
            for future in as_completed(futures):
                yield futures[future], future.result()
        except BaseException:
            pool.shutdown(kill_workers=True)
            raise
        pool.shutdown()
