"""Running one function over many shards, in processes or on a cluster, with a progress bar."""

from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import as_completed
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import Path
from typing import Protocol, TypeVar

from loky import cpu_count
from rich.console import Console
from rich.markup import escape
from rich.progress import MofNCompleteColumn, Progress

from scrubgym.core.garbage import collecting_less_often
from scrubgym.generation.processes import ProcessPool
from scrubgym.pipeline.cluster import run_on_cluster


class Sized(Protocol):
    @property
    def tasks(self) -> int: ...


Job = TypeVar("Job", bound=Sized)
R = TypeVar("R")

_MIN_TASKS_FOR_PROCESSES = 100
"""With fewer tasks than this, starting the workers takes more time than they save."""
_MAX_SHARDS_OF_SMALL_TASKS = 4
"""So few tasks fill more shards than this only if they are large, as a warehouse's are."""


@dataclass(frozen=True)
class Workers:
    count: int | None = None
    """The number of processes, or None for one per core."""
    cluster: str | None = None
    """The address of a Dask scheduler to use instead of local processes."""
    _idle: list[ProcessPool] | None = field(default=None, compare=False, repr=False)

    @contextmanager
    def kept(self) -> Iterator["Workers"]:
        """Yield workers whose processes, once started, serve every `map` until the block ends.

        A new process spends a second or two on imports, and on filling its caches.
        """
        idle: list[ProcessPool] = []
        try:
            yield replace(self, _idle=idle)
        finally:
            for pool in idle:
                pool.close()

    def for_large_tasks(self) -> "Workers":
        """Return workers that start their processes however few the tasks are."""
        return replace(self, count=self.count or cpu_count())

    def map(
        self, work: Callable[[Job], R], jobs: Sequence[Job], label: str, folders: Sequence[Path]
    ) -> list[R]:
        """Run `work` on each job, and return the results in order.

        `folders` are those that it uses.
        """
        work = partial(_run_job, work)
        finished = (
            run_on_cluster(self.cluster, work, jobs, folders)
            if self.cluster
            else self._run(work, jobs)
        )
        console, results = Console(stderr=True), {}
        columns = (*Progress.get_default_columns(), MofNCompleteColumn())
        with Progress(*columns, console=console, redirect_stdout=False) as progress:
            bar = progress.add_task(f"{escape(label):<22}", total=sum(job.tasks for job in jobs))
            for position, result in finished:
                results[position] = result
                progress.advance(bar, jobs[position].tasks)
        return [results[position] for position in range(len(jobs))]

    def _run(self, work: Callable[[Job], R], jobs: Sequence[Job]) -> Iterator[tuple[int, R]]:
        count = min(len(jobs), self.count or cpu_count())
        little = (
            self.count is None
            and len(jobs) <= _MAX_SHARDS_OF_SMALL_TASKS
            and sum(job.tasks for job in jobs) < _MIN_TASKS_FOR_PROCESSES
        )
        if (count <= 1 or little) and not self._idle:
            yield from enumerate(map(work, jobs))
            return
        pool = self._idle.pop() if self._idle else ProcessPool(count)
        try:
            futures = {pool.submit(work, job): position for position, job in enumerate(jobs)}
            for future in as_completed(futures):
                yield futures[future], future.result()
        except BaseException:
            pool.close(kill=True)
            raise
        if self._idle is None:
            pool.close()
        else:
            self._idle.append(pool)


@collecting_less_often()
def _run_job(work: Callable[[Job], R], job: Job) -> R:
    return work(job)
