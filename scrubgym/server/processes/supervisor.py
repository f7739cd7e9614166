"""The process that starts the serving ones, hands them connections, and replaces any that dies."""

import asyncio
import logging
import os
import pickle
import random
import signal
import socket
import sys
import tempfile
import threading
from collections.abc import Callable
from contextlib import ExitStack, closing, suppress
from dataclasses import dataclass

from scrubgym.errors import ScrubgymError
from scrubgym.server.processes.inbox import Inbox, Peer
from scrubgym.server.processes.sessions import SharedFile
from scrubgym.server.settings import ServerSettings

READY = b"\0"
"""What a process sends once it serves. One that cannot start sends the reason instead."""
_SECONDS_TO_STOP = 10
_PAUSE_SECONDS = 0.1
_log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Launch:
    """What a serving process is told. It inherits the file descriptors that are named here."""

    settings: ServerSettings
    number: int
    shared: int
    inboxes: list[tuple[int, int]]


def supervise(settings: ServerSettings, listener: socket.socket, ready: Callable[[], None]) -> None:
    """Serve until interrupted or terminated. `ready` is called once every process has started."""
    with ExitStack() as stack:
        file = stack.enter_context(tempfile.TemporaryFile())
        inboxes = [stack.enter_context(closing(Inbox.new())) for _ in range(settings.processes)]
        supervisor = _Supervisor(settings, SharedFile(file.fileno(), settings.processes), inboxes)
        with suppress(asyncio.CancelledError):
            asyncio.run(supervisor.run(listener, ready))


class _Supervisor:
    def __init__(self, settings: ServerSettings, shared: SharedFile, inboxes: list[Inbox]) -> None:
        self._settings, self._shared, self._inboxes = settings, shared, inboxes
        self._serving: set[int] = set()

    async def run(self, listener: socket.socket, ready: Callable[[], None]) -> None:
        if threading.current_thread() is threading.main_thread():
            running = asyncio.current_task()
            assert running
            for ending in (signal.SIGINT, signal.SIGTERM):
                asyncio.get_running_loop().add_signal_handler(ending, running.cancel)
        try:
            async with asyncio.TaskGroup() as tasks:
                for number in range(self._settings.processes):
                    tasks.create_task(self._keep(number))
                while len(self._serving) < self._settings.processes:
                    await asyncio.sleep(_PAUSE_SECONDS)
                ready()
                with listener:
                    await self._hand_out(listener)
        except ExceptionGroup as failed:
            raise failed.exceptions[0] from None

    async def _hand_out(self, listener: socket.socket) -> None:
        """Give each serving process one connection in every round.

        The order is random, or a client that opens a short connection before each long one would
        send all its long ones to the same process.
        """
        listener.setblocking(False)
        turns: list[int] = []
        while True:
            try:
                connection, _ = await asyncio.get_running_loop().sock_accept(listener)
                with connection:
                    connection.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
                    while not self._serving:
                        await asyncio.sleep(_PAUSE_SECONDS)
                    turns = [number for number in turns if number in self._serving]
                    turns = turns or random.sample([*self._serving], len(self._serving))
                    await self._inboxes[turns.pop()].put(Peer.CLIENT, connection)
                await asyncio.sleep(0)  # A flood of connections must not hold up a signal.
            except OSError as error:
                _log.error("A connection could not be taken: %s.", error.strerror)
                await asyncio.sleep(_PAUSE_SECONDS)

    async def _keep(self, number: int) -> None:
        while True:
            self._shared.set_count(number, 0)
            ending = await self._run_process(number)
            _log.error("%s, and its sessions are lost. Another is starting.", ending)

    async def _run_process(self, number: int) -> str:
        """Run a process, and say how it ended. If it ends before it serves, raise the reason."""
        inboxes = [inbox.descriptors for inbox in self._inboxes]
        launch = Launch(self._settings, number, self._shared.descriptor, inboxes)
        ours, theirs = socket.socketpair()
        reader, writer = await asyncio.open_unix_connection(sock=ours)
        writer.write(pickle.dumps(launch))
        with theirs:
            process = await asyncio.create_subprocess_exec(
                *(sys.executable, "-P", "-m", "scrubgym.server.processes.worker"),
                stdin=theirs.fileno(),
                pass_fds=[launch.shared, *(end for ends in inboxes for end in ends)],
                env={**os.environ, "PYTHONPATH": os.pathsep.join(sys.path)},
                start_new_session=True,  # Ctrl-C is for this process to handle.
            )
        try:
            said = b""
            with suppress(ConnectionError):
                if (said := await reader.read(1)) != READY:
                    said += await reader.read()
            if said != READY:
                ending = _ending(process.pid, await process.wait())
                raise ScrubgymError(said.decode() or f"{ending} while it was starting.")
            self._serving.add(number)
            return _ending(process.pid, await process.wait())
        finally:
            self._serving.discard(number)
            writer.close()
            await _wait_or_kill(process)


async def _wait_or_kill(process: asyncio.subprocess.Process) -> None:
    try:
        await asyncio.wait_for(process.wait(), _SECONDS_TO_STOP)
    except TimeoutError:
        _log.error("The serving process %d did not stop, so it is killed.", process.pid)
        process.kill()
        await process.wait()


def _ending(pid: int, code: int) -> str:
    how = f"was killed by signal {-code}" if code < 0 else f"exited with code {code}"
    return f"The serving process {pid} {how}"
