"""Pools of worker processes that end with their parent and leave Ctrl-C to it."""

import os
import signal
import threading
import time
import warnings
from collections.abc import Callable
from concurrent.futures import Future
from multiprocessing import active_children, resource_tracker
from typing import Any, TypeVar

from loky import ProcessPoolExecutor

T = TypeVar("T")


class ProcessPool:
    """The processes start at the first `submit`, and each then calls `setup` once.

    loky neither forks, which is unsafe beside threads, nor imports the caller's script again,
    which would need a `__main__` guard in it.
    """

    def __init__(self, size: int, setup: Callable[[], object] | None = None) -> None:
        # loky replaces a worker that has grown by 300 MB, which one large task can cause.
        warnings.filterwarnings("ignore", "A worker was restarted", module="loky")
        self._executor = ProcessPoolExecutor(
            size,
            initializer=_prepare,
            initargs=(os.getpid(), setup),
            env={"OPENBLAS_NUM_THREADS": "1", **os.environ},
        )

    def submit(self, work: Callable[..., T], *arguments: Any) -> Future[T]:
        """Once a process has died, this and every future raise `BrokenProcessPool`."""
        future: Future[T]
        if os.name != "posix":
            future = self._executor.submit(work, *arguments)
            return future
        resource_tracker.ensure_running()  # loky would start it below, which resets the mask.
        # A process inherits the mask, so Ctrl-C cannot interrupt it even while it is starting.
        mask = signal.pthread_sigmask(signal.SIG_BLOCK, {signal.SIGINT})
        try:
            future = self._executor.submit(work, *arguments)
            return future
        finally:
            signal.pthread_sigmask(signal.SIG_SETMASK, mask)

    def close(self, *, kill: bool = False) -> None:
        """Wait for the work that was submitted, or with `kill`, abandon it."""
        self._executor.shutdown(kill_workers=kill)
        # This lets go of killed processes. If they were still held when SIGTERM ends this one,
        # loky would warn that their semaphores had leaked.
        active_children()


def _prepare(parent: int, setup: Callable[[], object] | None) -> None:
    if os.name == "posix":
        threading.Thread(target=_exit_with, args=(parent,), daemon=True).start()
    if setup:
        setup()


def _exit_with(parent: int) -> None:
    """A worker that outlived a killed build would go on writing into the next one's folder."""
    while os.getppid() == parent:
        time.sleep(0.1)
    os._exit(1)
