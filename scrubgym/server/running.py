"""Running the app under uvicorn."""

import asyncio
import gc
import socket
from contextlib import suppress
from types import FrameType

import uvicorn
from starlette.types import ASGIApp, Receive, Scope, Send

from scrubgym.server.encoding import MAX_BYTES
from scrubgym.server.settings import BACKLOG, ServerSettings

_PING_INTERVAL = 20
_SECONDS_TO_FINISH = 3


class Server(uvicorn.Server):
    """Drops the clients that hold up a shutdown. uvicorn's own timeout would log tracebacks."""

    def __init__(self, app: ASGIApp, settings: ServerSettings) -> None:
        config = uvicorn.Config(
            _quiet_when_cancelled(app),
            log_level="warning",
            access_log=False,  # A query can hold a session's id.
            backlog=BACKLOG,
            # With httptools, a client that leaves with requests in a pipeline causes a traceback.
            http="h11",
            # This is longer than a model takes to reply. Otherwise a client's keep-alive connection
            # could close just as it is reused.
            timeout_keep_alive=int(settings.ping_timeout) + 1,
            ws_max_size=MAX_BYTES,
            ws_ping_interval=min(_PING_INTERVAL, settings.ping_timeout),
            ws_ping_timeout=settings.ping_timeout,
            ws_per_message_deflate=False,  # Compression costs more time and memory than a step.
        )
        super().__init__(config)
        gc.freeze()  # Otherwise each full collection would pause all sessions to scan the imports.

    def handle_exit(self, sig: int, frame: FrameType | None) -> None:
        super().handle_exit(sig, frame)
        self.force_exit = False  # A second Ctrl-C would skip the step that stops the workers.

    async def shutdown(self, sockets: list[socket.socket] | None = None) -> None:
        dropping = asyncio.create_task(self._drop_clients())
        await super().shutdown(sockets)
        dropping.cancel()

    async def _drop_clients(self) -> None:
        await asyncio.sleep(_SECONDS_TO_FINISH)
        for connection in list(self.server_state.connections):
            connection.transport.abort()
        await asyncio.sleep(0.1)  # Most requests end by themselves once their client is gone.
        for task in list(self.server_state.tasks):
            task.cancel()


def _quiet_when_cancelled(app: ASGIApp) -> ASGIApp:
    async def quiet(scope: Scope, receive: Receive, send: Send) -> None:
        with suppress(asyncio.CancelledError):
            await app(scope, receive, send)

    return quiet
