"""Opening the port, and serving it from one process or several."""

import os
import socket
import sys
from contextlib import suppress

from scrubgym.errors import ScrubgymError
from scrubgym.server.settings import BACKLOG, ServerSettings

_SPARE_FILES = 1024


def listen(settings: ServerSettings, host: str, port: int) -> None:
    """Serve until the process is interrupted or terminated."""
    with _bound(host, port) as listener, suppress(KeyboardInterrupt):
        _allow_open_files(2 * settings.max_sessions + _SPARE_FILES)
        address = f"[{host}]" if ":" in host else host
        url = f"http://{address}:{listener.getsockname()[1]}"

        def announce() -> None:
            line = f"Serving on {url}. Play at {url}/web. Ctrl-C stops it."
            print(line, file=sys.stderr, flush=True)

        # These imports are late because a supervisor needs no app, and it runs only on Unix.
        if settings.processes > 1:
            from scrubgym.server.processes.supervisor import supervise

            supervise(settings, listener, announce)
        else:
            from scrubgym.server.application import create_app
            from scrubgym.server.running import Server

            server = Server(create_app(settings), settings)
            announce()
            server.run([listener])


def _bound(host: str, port: int) -> socket.socket:
    if not 0 <= port < 1 << 16:
        raise ScrubgymError(f"A port is a number from 0 to 65535, not {port}.")
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    try:
        return socket.create_server((host, port), family=family, backlog=BACKLOG)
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
