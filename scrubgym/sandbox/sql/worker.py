"""A worker's main loop. It serves the socket on its standard input, and ends when that closes."""

import pickle
import resource
import signal
import sys
from collections.abc import Callable, Sequence
from contextlib import suppress
from multiprocessing.connection import Connection

from scrubgym.sandbox.sql import limits
from scrubgym.sandbox.sql.engine import Engine, StatementError
from scrubgym.sandbox.sql.messages import FailureReply, TableLayout


def serve(parent: Connection) -> None:
    engine = Engine()
    requests: dict[str, Callable[..., object]] = {
        "open": engine.open,
        "run": engine.run,
        "load": engine.load,
        "save": engine.save,
        "close": engine.close,
        "create_statements": _create_statements,
    }
    while True:
        request, arguments, seconds = parent.recv()
        # SQLite cannot interrupt one long call such as `instr`, so the kernel ends the process.
        signal.setitimer(signal.ITIMER_PROF, seconds)
        try:
            reply = requests[request](*arguments)
        except StatementError as refusal:
            reply = FailureReply(str(refusal))
        signal.setitimer(signal.ITIMER_PROF, 0)
        parent.send_bytes(pickle.dumps(reply))


def _create_statements(layouts: Sequence[TableLayout]) -> list[str]:
    """Hide pandas and NumPy from sqlite-utils, which would import them, and then call it."""
    sys.modules.update(dict.fromkeys(("numpy", "pandas")))  # type: ignore[arg-type]
    from scrubgym.sandbox.sql.ddl import create_statements

    return create_statements(layouts)


def _confine() -> None:
    """Set the operating system's resource limits, as a second defence behind SQLite's own."""
    signal.signal(signal.SIGPROF, signal.SIG_DFL)
    signal.pthread_sigmask(signal.SIG_UNBLOCK, [signal.SIGPROF])
    resource.setrlimit(resource.RLIMIT_FSIZE, (0, 0))
    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
    with suppress(ValueError):  # macOS has no such limit, and a container's may be lower already.
        resource.setrlimit(resource.RLIMIT_DATA, (4 * limits.MEMORY, 4 * limits.MEMORY))


if __name__ == "__main__":
    _confine()
    with suppress(EOFError, ConnectionError):
        serve(Connection(sys.stdin.fileno()))
