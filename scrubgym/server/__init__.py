"""The environments over HTTP and WebSockets.

`uvicorn scrubgym.server:app` takes its settings from `SCRUBGYM_*` environment variables.
"""

from typing import Any

from scrubgym.errors import ScrubgymError


def __getattr__(name: str) -> Any:
    """Create `app` on first use, so that importing this package reads no settings."""
    if name != "app":
        raise AttributeError(f"module 'scrubgym.server' has no attribute {name!r}")
    from scrubgym.server.application import create_app
    from scrubgym.server.settings import ServerSettings

    if (settings := ServerSettings.of()).processes > 1:
        raise ScrubgymError("SCRUBGYM_PROCESSES needs `scrubgym serve`. This app is one process.")
    return globals().setdefault("app", create_app(settings))
