"""The check of a request's `Origin`, which keeps other sites' pages away from MCP and sockets."""

from collections.abc import Collection
from contextlib import suppress
from ipaddress import ip_address
from urllib.parse import urlsplit

from starlette.datastructures import Headers
from starlette.types import Scope


def is_foreign(scope: Scope, allowed: Collection[str]) -> bool:
    """Whether a browser sent the request for a page of another site. Other clients send no Origin.

    A page whose own name has been pointed at 127.0.0.1 (DNS rebinding) has an Origin that matches
    the Host. On a loopback connection, a match is therefore not enough.
    """
    headers = Headers(scope=scope)
    if (origin := headers.get("origin")) is None or origin.lower() in allowed:
        return False
    try:
        page = urlsplit(origin.lower())
    except ValueError:
        return True
    if _is_loopback(page.hostname):
        return False
    address, _ = scope.get("server") or (None, None)
    return _is_loopback(address) or page.netloc != headers.get("host", " ").lower()


def _is_loopback(host: str | None) -> bool:
    with suppress(ValueError):
        return ip_address((host or "").removeprefix("::ffff:")).is_loopback
    return host == "localhost"
