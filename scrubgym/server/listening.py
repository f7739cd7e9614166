"""Running the app under uvicorn."""

import gc
import os
import socket
import sys
from contextlib import suppress

import uvicorn

from scrubgym.errors import ScrubgymError
from scrubgym.server.application import create_app
from scrubgym.server.encoding import MAX_BYTES
from scrubgym.server.settings import ServerSettings

_PING_INTERVAL = 20
_BACKLOG = 4096
_SPARE_FILES = 1024


def listen(settings: ServerSettings, host: str, port: int) -> None:
    """Serve until the process is interrupted or terminated."""
    with _bound(host, port) as listener:
        config = uvicorn.Config(
            create_app(settings),
            log_level="warning",
            access_log=False,  # A query can hold a session's id.
            backlog=_BACKLOG,
            # This is longer than a model takes to reply. Otherwise a client's keep-alive connection
            # could close just as it is reused.
            timeout_keep_alive=int(settings.ping_timeout) + 1,
            timeout_graceful_shutdown=5,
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
            uvicorn.Server(config).run([listener])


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
