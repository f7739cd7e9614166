"""The pool of worker processes, which any number of threads can share.

A worker is a plain subprocess, because `multiprocessing` would fork beside threads or import the
caller's script again, and refuses to start children from within another pool.
"""

import atexit
import os
import selectors
import signal
import subprocess
import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import cache
from multiprocessing import Pipe
from typing import Any, Literal

from scrubgym.errors import ScrubgymError
from scrubgym.sandbox.sql import limits
from scrubgym.sandbox.sql.messages import FailureReply, read_reply

MAX_WORKERS = 8
_WALL_CLOCK_TIMEOUT = 60
"""The wall-clock timeout, which catches a worker that is suspended and so uses no CPU time."""
_MAX_REASON_LENGTH = 500
_INHERITED = ("LD_LIBRARY_PATH", "DYLD_LIBRARY_PATH", "PYTHONHOME")

PoolName = Literal["agents", "grading"]
"""An agent's own queries run in workers that no answer, hidden row or reference query has been in.
Everything else runs in the grading pool."""


class SqlError(ScrubgymError):
    """The SQL is invalid, is not allowed, or exceeded a limit."""


class Worker:
    def __init__(self) -> None:
        self._socket, theirs = Pipe()
        self._replies = selectors.PollSelector()  # The socket's own `poll` makes one each time.
        self._replies.register(self._socket, selectors.EVENT_READ)
        environment = {name: os.environ[name] for name in _INHERITED if name in os.environ}
        with theirs:
            self.process = subprocess.Popen(
                [sys.executable, "-B", "-P", "-m", "scrubgym.sandbox.sql.worker"],
                stdin=theirs.fileno(),
                stdout=subprocess.DEVNULL,
                env={**environment, "PYTHONPATH": os.pathsep.join(sys.path), "TZ": "UTC"},
                start_new_session=True,  # Ctrl-C is for the parent to handle.
            )

    def ask(self, request: str, *arguments: object, seconds: float = limits.SECONDS) -> Any:
        """Send a request and return the reply.

        Raise SqlError if the worker refuses the request, runs out of time or dies.
        """
        try:
            self._socket.send((request, arguments, seconds))
            if not self._replies.select(_WALL_CLOCK_TIMEOUT):
                raise TimeoutError
            reply = read_reply(self._socket.recv_bytes(limits.MEMORY))
        except (EOFError, OSError):
            timed_out = self.stop() == -signal.SIGPROF
            raise SqlError(
                limits.TOO_SLOW if timed_out else "the sandbox's process died during the query"
            ) from None
        except BaseException:
            # Otherwise its late reply would be taken for the reply to the next request.
            self.stop()
            raise
        if isinstance(reply, FailureReply):
            cut = " [cut]" * (len(reply.reason) > _MAX_REASON_LENGTH)
            raise SqlError(reply.reason[:_MAX_REASON_LENGTH] + cut)
        return reply

    def is_cleared(self) -> bool:
        """Make the worker close its database. Return False if it turns out to be dead."""
        with suppress(SqlError):
            self.ask("close")
            return True
        return False

    def disown(self) -> None:
        self._socket.close()

    def stop(self) -> int:
        self.disown()
        self.process.kill()
        return self.process.wait()


class SqlWorkerPool:
    def __init__(self) -> None:
        self._idle: list[Worker] = []
        self._busy: set[Worker] = set()
        self._slots = threading.Semaphore(MAX_WORKERS)

    @contextmanager
    def borrowed(self) -> Iterator[Worker]:
        """Lend a worker, waiting while all are in use. A thread must not borrow two at once."""
        with self._slots:
            worker = self._living()
            self._busy.add(worker)
            try:
                yield worker
            finally:
                self._busy.discard(worker)
                self._idle.append(worker)

    def stop(self) -> None:
        for worker in (*self._idle, *self._busy):
            worker.stop()

    def disown(self) -> None:
        """Forget the workers after a fork, or both processes would read each other's replies."""
        for worker in (*self._idle, *self._busy):
            worker.disown()
        self._idle, self._busy, self._slots = [], set(), threading.Semaphore(MAX_WORKERS)

    def _living(self) -> Worker:
        with suppress(IndexError):  # Checking for an idle one first would race with other threads.
            while True:
                if (worker := self._idle.pop()).is_cleared():
                    return worker
        if not (worker := Worker()).is_cleared():
            raise ScrubgymError("The SQL sandbox could not start. Its own error is on stderr.")
        return worker


@cache
def shared_pool(name: PoolName, /) -> SqlWorkerPool:
    if os.name != "posix":
        raise ScrubgymError("SQLite tasks need Linux or macOS, whose limits confine the sandbox.")
    pool = SqlWorkerPool()
    atexit.register(pool.stop)
    os.register_at_fork(after_in_child=pool.disown)
    return pool
