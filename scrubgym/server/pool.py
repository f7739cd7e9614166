"""Processes that draw and certify tasks.

A draw is tenths of a second of pure Python. In a thread it would hold up every session, since the
event loop would wait for the interpreter's lock at each read and write.
"""

import os
import pickle
import subprocess
import sys
from collections.abc import Mapping
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

from scrubgym.core.bundle import Bundle
from scrubgym.core.environment import Reset
from scrubgym.generation.family import family_of
from scrubgym.generation.sources import RecipeSource
from scrubgym.server.errors import InternalError, RequestError


@dataclass(frozen=True)
class Jobs:
    """What a process can be asked for. It keeps one of these, and so whatever a recipe caches."""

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
    """A process starts only when all the others are busy, and ends when its pipe closes."""

    def __init__(self, jobs: Jobs, most: int) -> None:
        self._jobs = pickle.dumps(jobs)
        self._threads = ThreadPoolExecutor(most, thread_name_prefix="drawing")
        self._waiting: set[Future[Any]] = set()
        self._idle: list[subprocess.Popen[bytes]] = []
        self._all: set[subprocess.Popen[bytes]] = set()

    def submit(self, job: str, *arguments: object) -> Future[Any]:
        future = self._threads.submit(self._ask, job, arguments)
        self._waiting.add(future)
        future.add_done_callback(self._waiting.discard)
        return future

    def warm(self) -> None:
        self._idle.append(self._started())

    def stop(self) -> None:
        for waiting in list(self._waiting):
            waiting.cancel()
        for process in list(self._all):
            self._end(process)

    def _ask(self, job: str, arguments: tuple[object, ...]) -> Any:
        process = self._living()
        assert process.stdin
        assert process.stdout
        try:
            process.stdin.write(pickle.dumps((job, arguments)))
            process.stdin.flush()
            reply = pickle.load(process.stdout)
        except (EOFError, OSError, ValueError, pickle.UnpicklingError):
            self._end(process)
            raise InternalError("The process that was making the task died. Try again.") from None
        self._idle.append(process)
        if isinstance(reply, RequestError):
            raise reply
        return reply

    def _living(self) -> subprocess.Popen[bytes]:
        with suppress(IndexError):
            while (process := self._idle.pop()).poll() is not None:
                self._end(process)
            return process
        return self._started()

    def _started(self) -> subprocess.Popen[bytes]:
        process = subprocess.Popen(
            [sys.executable, "-P", "-m", __name__],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            env={
                "OPENBLAS_NUM_THREADS": "1",
                **os.environ,
                "PYTHONPATH": os.pathsep.join(sys.path),
            },
            start_new_session=True,  # Ctrl-C is for the server to handle.
        )
        self._all.add(process)
        assert process.stdin
        process.stdin.write(self._jobs)
        process.stdin.flush()
        return process

    def _end(self, process: subprocess.Popen[bytes]) -> None:
        self._all.discard(process)
        process.kill()
        process.wait()


def _work() -> None:
    requests, replies = sys.stdin.buffer, os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)  # A plugin's `print` must not land among the replies.
    with suppress(EOFError, BrokenPipeError):
        jobs = pickle.load(requests)
        while True:
            job, arguments = pickle.load(requests)
            try:
                reply = getattr(jobs, job)(*arguments)
            except Exception as error:
                reply = RequestError.of(error)
            pickle.dump(reply, replies)
            replies.flush()


if __name__ == "__main__":
    _work()
