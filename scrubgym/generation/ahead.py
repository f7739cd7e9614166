"""Draws the tasks that the next resets will probably ask for, in a background process."""

import multiprocessing
import os
import threading
import warnings
from collections.abc import Callable
from concurrent.futures import Future
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import cache, partial
from multiprocessing.util import Finalize
from typing import Any
from weakref import WeakSet

from scrubgym.core.bundle import Bundle
from scrubgym.core.environment import Environment, Reset
from scrubgym.generation.processes import ProcessPool
from scrubgym.generation.sources import EveryTask, RecipeSource

MAX_SERIES = 16


@dataclass
class _Series:
    """The resets that differ only in their seed."""

    seed: int | None = None
    stride: int | None = None
    regular: bool = True
    drawn: dict[str, Future[Bundle | None]] = field(default_factory=dict)
    """The current task and the next ones, by request."""
    count: int = 0

    def advance(self, seed: int | None) -> None:
        if seed is not None and self.seed is not None and seed != self.seed:
            self.regular = self.stride in (None, seed - self.seed)
            self.stride = seed - self.seed
        self.seed = seed
        self.count += 1

    def key(self, request: Reset, ahead: int = 0) -> str:
        """Resets without a seed are told apart by their turn, since each gets a new task."""
        if self.seed is None:
            return f"{request.level} turn {self.count + ahead}"
        return f"{request.level} seed {self.seed_at(ahead)}"

    def seed_at(self, ahead: int) -> int | None:
        return None if self.seed is None else self.seed + ahead * (self.stride or 1)


class DrawAhead:
    """Gives the same tasks as `source`, and keeps the next `depth` of them drawn.

    A task is used only for the very request that it was drawn for, so a wrong guess costs time
    and changes no task. The process starts at the first reset, and again after `close`.
    """

    _pool: ProcessPool | None

    def __init__(self, source: RecipeSource, depth: int, prepare: Callable[[Bundle], None]) -> None:
        """`prepare` is called in this process with each task that arrives from the other."""
        self.tasks = source.tasks
        self._source, self._depth, self._prepare = source, depth, prepare
        self._forget()

    def __reduce__(self) -> tuple[Any, ...]:
        """A copy gets a process of its own."""
        return DrawAhead, (self._source, self._depth, self._prepare)

    def __call__(self, request: Reset) -> Bundle:
        if self._pid != os.getpid():  # After a fork, the process is the parent's.
            self._forget()
        if not self._depth:
            return self._source(request)
        options = request.model_dump_json(exclude={"seed", "episode_id", "max_steps"})
        name = f"{request.seed is None} {options}"
        request = self._source.with_level(request)
        with self._lock:
            series = self._series.pop(name, None) or _Series()
            self._series[name] = series
            series.advance(request.seed)
            waiting = series.drawn.get(series.key(request))
        bundle = self._result(waiting, request) if waiting else self._source(request)
        with self._lock:
            if self._depth and self._series.get(name) is series:  # It was not closed meanwhile.
                self._draw_next(series, request, bundle)
        return bundle

    def close(self) -> None:
        """End the process, and drop what it has drawn."""
        if self._pid != os.getpid():
            return
        with self._lock:
            pool, self._pool = self._pool, None
            self._series.clear()
            self._pending.clear()
            if pool:
                pool.close(kill=True)

    def _forget(self) -> None:
        self._pid, self._lock = os.getpid(), threading.RLock()
        self._pool = None
        self._series: dict[str, _Series] = {}
        self._pending: list[Future[Bundle | None]] = []

    def _result(self, waiting: Future[Bundle | None], request: Reset) -> Bundle:
        """A draw that failed is done again here, so its error has the usual type and traceback."""
        error = waiting.exception()
        if error is None and (bundle := waiting.result()):
            return bundle
        bundle = self._source(request)
        if self._pool:
            self._give_up(error or "a draw failed there that succeeds here")
        return bundle

    def _draw_next(self, series: _Series, request: Reset, bundle: Bundle) -> None:
        turns = range(1, self._depth + 1 if series.regular else 1)
        upcoming = {series.key(request, ahead): series.seed_at(ahead) for ahead in turns}
        current: Future[Bundle | None] = Future()
        current.set_result(bundle)
        series.drawn = {key: series.drawn[key] for key in upcoming if key in series.drawn}
        series.drawn[series.key(request)] = current
        while len(self._series) > MAX_SERIES:
            del self._series[next(iter(self._series))]

        # loky cannot take back a draw, so none is queued while a wrong guess is under way.
        self._pending = [future for future in self._pending if not future.done()]
        wanted = {future for each in self._series.values() for future in each.drawn.values()}
        if not wanted.issuperset(self._pending):
            return
        try:
            for key, seed in upcoming.items():
                if key not in series.drawn:
                    series.drawn[key] = self._submit(request.model_copy(update={"seed": seed}))
                    series.drawn[key].add_done_callback(partial(_arrived, self._prepare))
                    self._pending.append(series.drawn[key])
        except (RuntimeError, OSError) as error:
            self._give_up(error)

    def _submit(self, request: Reset) -> Future[Bundle | None]:
        if self._pool:
            return self._pool.submit(_draw, request)
        self._pool = ProcessPool(1, partial(_receive, replace(self._source, curriculum=None)))
        # A trainer's workers are often daemonic. multiprocessing refuses those any child, lest it
        # be orphaned, but this one ends with its parent.
        this = multiprocessing.current_process()
        daemonic = this.daemon
        try:
            if daemonic:
                this.daemon = False
            future = self._pool.submit(_draw, request)
        finally:
            if daemonic:
                this.daemon = True
        _to_close_at_exit(self._pid).add(self)
        return future

    def _give_up(self, cause: object) -> None:
        self._depth = 0
        self.close()
        message = f"Drawing ahead has stopped, so each reset now draws its own task: {cause}"
        warnings.warn(message, RuntimeWarning, stacklevel=2)


def _arrived(prepare: Callable[[Bundle], None], drawn: Future[Bundle | None]) -> None:
    if not (drawn.cancelled() or drawn.exception()) and (bundle := drawn.result()):
        with _no_fork():
            prepare(bundle)


@cache
def _no_fork() -> threading.Lock:
    """A fork waits for this lock. Its child would never get one that `prepare` was holding."""
    lock = threading.Lock()
    if os.name == "posix":
        os.register_at_fork(
            before=lock.acquire, after_in_parent=lock.release, after_in_child=lock.release
        )
    return lock


@cache
def _to_close_at_exit(pid: int) -> WeakSet[DrawAhead]:
    """Without this, an exit would wait for the draws, and a multiprocessing worker's would hang."""
    sources = WeakSet[DrawAhead]()

    def close_all() -> None:
        for source in list(sources):
            source.close()

    Finalize(None, close_all, exitpriority=100)
    # `atexit` would be too late. These hooks run in reverse, so this one comes before loky's.
    threading._register_atexit(close_all)  # type: ignore[attr-defined]
    return sources


def closing(base: type[Environment[Any, Any]]) -> Any:
    """Return a subclass whose `close` also closes its source, which draws ahead."""

    class Closing(base):  # type: ignore[valid-type,misc]
        _beginning = False

        def __reduce__(self) -> tuple[Any, ...]:
            return _blank, (base,), vars(self)

        def close(self) -> None:
            super().close()
            if not self._beginning:
                ahead = self._source.source if isinstance(self._source, EveryTask) else self._source
                assert isinstance(ahead, DrawAhead)
                ahead.close()

        def _begin(self, bundle: Bundle) -> None:
            # An environment may call `close` here, to end its previous episode.
            self._beginning = True
            try:
                super()._begin(bundle)
            finally:
                self._beginning = False

    Closing.__name__ = base.__name__
    return Closing


def _blank(base: type[Environment[Any, Any]]) -> Any:
    """pickle cannot find a class that `closing` made, so it is made again."""
    return object.__new__(closing(base))


_source: RecipeSource
"""Set only in the background process."""


def _receive(source: RecipeSource) -> None:
    global _source
    _source = source


def _draw(request: Reset) -> Bundle | None:
    """An error is not sent back, since one that could not be unpickled would break the pool."""
    with suppress(Exception):
        return _source(request)
    return None
