"""Processes that draw and certify tasks.

A draw is tenths of a second of pure Python. In a thread it would hold up every session, since the
event loop would wait for the interpreter's lock at each read and write.
"""

from collections.abc import Mapping
from concurrent.futures import Future, ThreadPoolExecutor
from concurrent.futures.process import BrokenProcessPool
from dataclasses import dataclass
from functools import partial
from typing import Any

from scrubgym.core.bundle import Bundle
from scrubgym.core.environment import Reset
from scrubgym.generation.family import family_of
from scrubgym.generation.processes import ProcessPool
from scrubgym.generation.sources import RecipeSource
from scrubgym.server.errors import InternalError, RequestError


@dataclass(frozen=True)
class Jobs:
    """The work that a process does. Each process gets its own copy once, when it starts."""

    sources: Mapping[str, RecipeSource]

    def draw(self, env: str, request: Reset) -> Bundle:
        return self.sources[env](request)

    def baseline(self, bundle: Bundle) -> float:
        family = family_of(bundle.task.env)
        heuristic = family.agent("heuristic")
        assert heuristic
        assert bundle.private
        counted = family.attempt(heuristic, bundle.task, bundle.private)
        return counted.score if counted else 0.0


class DrawPool:
    """Up to `size` processes, of which another starts only when all the others are busy.

    Each is a loky pool of one. A larger pool would start all its processes at once, and would
    fail every waiting request when one of them died.
    """

    def __init__(self, jobs: Jobs, size: int) -> None:
        self._setup = partial(_receive, jobs)
        self._threads = ThreadPoolExecutor(size, thread_name_prefix="drawing")
        self._pending: set[Future[Any]] = set()
        self._idle: list[ProcessPool] = []
        self._started: set[ProcessPool] = set()

    def submit(self, job: str, *arguments: object) -> Future[Any]:
        """Call the method of `Jobs` that has this name. The future raises only RequestError."""
        future = self._threads.submit(self._call, job, arguments)
        self._pending.add(future)
        future.add_done_callback(self._pending.discard)
        return future

    def warm(self) -> None:
        """Start one process now, so that the first reset need not wait for its imports."""
        self._idle.append(process := self._start())
        process.submit(int)

    def stop(self) -> None:
        for future in list(self._pending):
            future.cancel()
        self._idle.clear()
        while self._started:
            self._started.pop().close(kill=True)

    def _call(self, job: str, arguments: tuple[object, ...]) -> Any:
        """A process may have died while it was idle, so a job gets a second try in a new one."""
        for take in (self._take, self._start):
            process = take()
            try:
                reply = process.submit(_run, job, arguments).result()
            except BrokenProcessPool:
                self._kill(process)
                continue
            self._idle.append(process)
            if isinstance(reply, RequestError):
                raise reply
            return reply
        raise InternalError("The process that was making the task died. Try again.")

    def _take(self) -> ProcessPool:
        try:
            return self._idle.pop()
        except IndexError:
            return self._start()

    def _start(self) -> ProcessPool:
        self._started.add(process := ProcessPool(1, self._setup))
        return process

    def _kill(self, process: ProcessPool) -> None:
        self._started.discard(process)
        process.close(kill=True)


_jobs: Jobs
"""Set only in a worker process."""


def _receive(jobs: Jobs) -> None:
    global _jobs
    _jobs = jobs


def _run(job: str, arguments: tuple[object, ...]) -> Any:
    """Run a job in a worker.

    An error is converted here, where its traceback can be logged without its message.
    """
    try:
        return getattr(_jobs, job)(*arguments)
    except Exception as error:
        return RequestError.of(error)
