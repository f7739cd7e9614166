"""One of the serving processes. It stops when its supervisor closes its input, or dies."""

import asyncio
import os
import pickle
import socket
import sys
from collections.abc import Sequence
from contextlib import suppress

from scrubgym.errors import ScrubgymError
from scrubgym.server.application import create_app
from scrubgym.server.processes.inbox import Inbox, Peer
from scrubgym.server.processes.relay import Relay
from scrubgym.server.processes.sessions import SharedFile, SharedSessions
from scrubgym.server.processes.supervisor import READY, Launch
from scrubgym.server.running import Server


class _Worker(Server):
    """Takes its connections from an inbox, where another server would listen for them."""

    def __init__(self, launch: Launch, supervisor: socket.socket) -> None:
        settings, inboxes = launch.settings, [Inbox.of(*ends) for ends in launch.inboxes]
        os.set_inheritable(launch.shared, False)
        shared = SharedFile(launch.shared, settings.processes)
        app = create_app(settings, SharedSessions(settings, shared, launch.number))
        self._relay, self._inbox = Relay(app, inboxes), inboxes[launch.number]
        self._supervisor = supervisor
        super().__init__(self._relay, settings)

    async def startup(self, sockets: Sequence[socket.socket] | None = None) -> None:
        await super().startup([])
        loop = asyncio.get_running_loop()
        loop.add_reader(self._inbox.receiving, self._take)
        loop.add_reader(self._supervisor, self._stop)
        with suppress(ConnectionError):
            self._supervisor.sendall(READY)

    def _stop(self) -> None:
        asyncio.get_running_loop().remove_reader(self._supervisor)
        self.should_exit = True

    def _take(self) -> None:
        peer, connection = self._inbox.take()
        if self.should_exit:
            connection.close()
            return
        serve = self._connect if peer is Peer.CLIENT else self._relay.answer
        self.server_state.tasks.add(task := asyncio.create_task(serve(connection)))
        task.add_done_callback(self.server_state.tasks.discard)

    async def _connect(self, connection: socket.socket) -> None:
        def protocol() -> asyncio.Protocol:
            return self.config.http_protocol_class(  # type: ignore[call-arg]
                config=self.config, server_state=self.server_state, app_state=self.lifespan.state
            )

        with suppress(ConnectionError):
            await asyncio.get_running_loop().connect_accepted_socket(protocol, connection)


def main() -> None:
    supervisor = socket.socket(fileno=os.dup(sys.stdin.fileno()))
    try:
        worker = _Worker(pickle.load(sys.stdin.buffer), supervisor)
    except (ScrubgymError, OSError) as error:
        with suppress(ConnectionError):
            supervisor.sendall(str(error).encode(errors="backslashreplace"))
        sys.exit(2)
    worker.run()


if __name__ == "__main__":
    main()
