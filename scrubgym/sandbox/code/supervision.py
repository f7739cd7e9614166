"""The caller's side of a step: starting its supervisor, and waiting for the reply."""

import json
import logging
import os
import socket
import subprocess
import sys
import time
import warnings
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from threading import Event, Lock, Thread
from typing import IO, Any

from scrubgym.sandbox.code import bubblewrap
from scrubgym.sandbox.code.settings import Sandbox, SandboxError

_GRACE_SECONDS = 60
"""How long after the time limit a supervisor that has not replied is stopped."""
_CLEARING_SECONDS = 10
"""How long a supervisor that is stopped has to clear up."""

_log = logging.getLogger(__name__)

Reply = dict[str, Any]


@dataclass(frozen=True)
class Step:
    sandbox: Sandbox
    request: Mapping[str, Any]
    archives: tuple[IO[bytes], IO[bytes]]
    """The folder as it is, and an empty file for the folder as the step leaves it."""
    stops: Sequence[Event]


def run(step: Step) -> Reply | None:
    """Run a step under a new supervisor. Return None if it was stopped."""
    if sys.platform != "linux":
        raise SandboxError(f"This is not Linux. {bubblewrap.HOW_TO_INSTALL}")
    if step.sandbox.kind == "bubblewrap":
        command, advice = bubblewrap.command(step.sandbox), f" {bubblewrap.HOW_TO_INSTALL}"
    else:
        script = Path(__file__).with_name("supervisor.py")
        command, advice = [sys.executable, "-I", "-S", str(script)], ""
    ours, theirs = _connection()
    with ours:
        try:
            with theirs:
                process = _start(command, theirs, theirs.fileno())
            try:
                return _ask(ours, step)
            finally:
                process.kill()
                process.wait()
        except OSError as error:
            raise SandboxError(f"The sandbox cannot start: {error}.{advice}") from None


def run_forked(step: Step) -> Reply | None:
    """Run a Python step in a sandbox that the fork server makes, with pandas already imported."""
    ours, theirs = _connection()
    try:
        with ours:
            with theirs:
                _servers.setdefault(os.getpid(), _ForkServer()).fork(step, theirs)
            return _ask(ours, step)
    except OSError as error:
        reason = str(error)
    reply = run(step)
    message = f"Each step imports pandas anew, since its sandbox cannot be forked: {reason}."
    warnings.warn(message, RuntimeWarning, stacklevel=1)
    return reply


class _ForkServer:
    """The one fork server of this process. It starts when it is needed, and again if it dies."""

    def __init__(self) -> None:
        self._lock = Lock()
        self._socket: socket.socket | None = None

    def fork(self, step: Step, connection: socket.socket) -> None:
        """Have a new sandbox's supervisor answer on this connection."""
        with self._lock:
            if self._socket:
                try:
                    socket.send_fds(self._socket, [b"\n"], [connection.fileno()])
                    return
                except ConnectionError:
                    self._socket.close()
            command = bubblewrap.fork_server(step.request["argv"], step.request["variables"])
            self._socket, theirs = _connection()
            socket.send_fds(self._socket, [b"\n"], [connection.fileno()])
            Thread(target=self._serve, args=(command, theirs), daemon=True).start()

    @staticmethod
    def _serve(command: list[str], caller: socket.socket) -> None:
        """Start the server and outlive it, since bubblewrap dies with the thread that starts it."""
        with caller:
            process = _start(command, caller, subprocess.PIPE)
        _, printed = process.communicate()
        if printed:
            _log.warning("The sandbox's fork server has ended: %s.", _last_line(printed))


_servers: dict[int, _ForkServer] = {}
"""They are kept by process id, so that a fork of the caller starts its own."""


def _connection() -> tuple[socket.socket, socket.socket]:
    ours, theirs = socket.socketpair()
    for end in (ours, theirs):
        end.setblocking(True)  # The program may have called `socket.setdefaulttimeout`.
    return ours, theirs


def _start(command: list[str], caller: socket.socket, output: int) -> subprocess.Popen[bytes]:
    return subprocess.Popen(
        command, stdin=caller.fileno(), stdout=output, stderr=output, env={}, start_new_session=True
    )


def _ask(supervisor: socket.socket, step: Step) -> Reply | None:
    """Return the reply, or None if the step was stopped. Raises OSError if it never started."""
    seconds = step.sandbox.limits.seconds + _GRACE_SECONDS
    step.archives[0].seek(0)
    try:
        with suppress(ConnectionError):  # It has printed the reason.
            supervisor.settimeout(_GRACE_SECONDS)
            socket.send_fds(supervisor, [b"\n"], [file.fileno() for file in step.archives])
            supervisor.sendall(json.dumps(step.request).encode() + b"\n")
        printed = _read(supervisor, seconds, step.stops)
    finally:
        supervisor.shutdown(socket.SHUT_WR)
        _read(supervisor, _CLEARING_SECONDS, ())
    if printed is None:
        return None
    reason, started, rest = printed.partition(b"started\n")
    if not started:
        raise OSError(_last_line(reason) or "it ended before the step began")
    try:
        reply: Reply = json.loads(rest)
    except ValueError:  # The supervisor was killed.
        return None
    return reply


def _last_line(printed: bytes) -> str:
    return printed.decode(errors="replace").strip().rpartition("\n")[2].rstrip(".")


def _read(supervisor: socket.socket, seconds: float, stops: Sequence[Event]) -> bytes | None:
    """Return all that a supervisor prints until it exits, or None if the wait ends first."""
    printed, deadline = bytearray(), time.monotonic() + seconds
    supervisor.settimeout(0.05)
    while time.monotonic() < deadline and not any(stop.is_set() for stop in stops):
        with suppress(TimeoutError, ConnectionResetError):
            if not (chunk := supervisor.recv(1 << 16)):
                return bytes(printed)
            printed += chunk
    return None
