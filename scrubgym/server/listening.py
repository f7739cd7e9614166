"""Running the app under uvicorn."""

import asyncio
import gc
import os
import socket
import sys
from contextlib import suppress
from types import FrameType

import uvicorn
from starlette.types import ASGIApp, Receive, Scope, Send

from scrubgym.errors import ScrubgymError
from scrubgym.server.application import create_app
from scrubgym.server.encoding import MAX_BYTES
from scrubgym.server.settings import ServerSettings

_PING_INTERVAL = 20
_BACKLOG = 4096
_SPARE_FILES = 1024
_SECONDS_TO_FINISH = 3


def listen(settings: ServerSettings, host: str, port: int) -> None:
    """Serve until the process is interrupted or terminated."""
    with _bound(host, port) as listener:
        config = uvicorn.Config(
            _quiet_when_cancelled(create_app(settings)),
            log_level="warning",
            access_log=False,  # A query can hold a session's id.
            backlog=_BACKLOG,
            # This is longer than a model takes to reply. Otherwise a client's keep-alive connection
            # could close just as it is reused.
            timeout_keep_alive=int(settings.ping_timeout) + 1,
            ws_max_size=MAX_BYTES,
            ws_ping_interval=min(_PING_INTERVAL, settings.ping_timeout),
            ws_ping_timeout=settings.ping_timeout,
            ws_per_message_deflate=False,  # Compression costs more time and memory than a step.
        )
        _allow_open_files(2 * settings.max_sessions + _SPARE_FILES)
        gc.freeze()  # Otherwise each full collection would pause all sessions to scan the imports.
        address = f"[{host}]" if ":" in host else host
        url = f"http://{address}:{listener.getsockname()[1]}"
        print(f"Serving on {url}. Play at {url}/web. Ctrl-C stops it.", file=sys.stderr, flush=True)
        with suppress(KeyboardInterrupt):
            _Server(config).run([listener])


class _Server(uvicorn.Server):
    """Drops the clients that hold up a shutdown. uvicorn's own timeout would log tracebacks."""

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


def _bound(host: str, port: int) -> socket.socket:
    if not 0 <= port < 1 << 16:
        raise ScrubgymError(f"A port is a number from 0 to 65535, not {port}.")
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    try:
        return socket.create_server((host, port), family=family, backlog=_BACKLOG)
    except OSError as error:
        reason = str(error.strerror).partition(" (while")[0]
        raise ScrubgymError(f"Cannot listen on {host}, port {port}: {reason}.") from None


def _allow_open_files(wanted: int) -> None:
    """Raise the limit on open files. Each socket counts as one, and macOS allows 256 by default."""
    if os.name == "posix":
        import resource

        soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
        allowed = wanted if hard == resource.RLIM_INFINITY else min(wanted, hard)
        if 0 <= soft < allowed:
            resource.setrlimit(resource.RLIMIT_NOFILE, (allowed, hard))
