"""Middleware that checks the token and the Origin, and turns exceptions into error responses."""

import re
import secrets
from dataclasses import dataclass

from starlette.datastructures import Headers
from starlette.requests import ClientDisconnect
from starlette.types import ASGIApp, Receive, Scope, Send
from starlette.websockets import WebSocketClose

from scrubgym.core.families import family_names
from scrubgym.server.encoding import refused, response
from scrubgym.server.errors import Forbidden, RequestError
from scrubgym.server.origins import is_foreign

# These paths need no token: a browser cannot send one to open a page, and they hold no task data.
_OPEN = re.compile(
    rf"(/({'|'.join(family_names())}))?(/|/health|/docs|/redoc|/openapi\.json|/web/?|/web/\w+\.(js|css))?"
)


@dataclass(frozen=True)
class Guard:
    app: ASGIApp
    token: str | None
    allowed_origins: frozenset[str]

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        reply: ASGIApp = self.app
        if scope["type"] == "websocket":
            if not self._admits(scope) or is_foreign(scope, self.allowed_origins):
                reply = WebSocketClose()
        elif scope["type"] == "http" and not self._admits(scope):
            detail = "This server needs the header `Authorization: Bearer TOKEN`, with its token."
            reply = response({"detail": detail}, 401, {"WWW-Authenticate": "Bearer"})
        elif scope.get("path", "").endswith("/mcp") and is_foreign(scope, self.allowed_origins):
            reply = refused(Forbidden("This Origin is not allowed. See --allow-origins."))
        try:
            await reply(scope, receive, send)
        except ClientDisconnect:
            pass
        except Exception as error:
            refusal = RequestError.of(error)
            if scope["type"] == "http":
                await refused(refusal)(scope, receive, send)

    def _admits(self, scope: Scope) -> bool:
        if self.token is None:
            return True
        scheme, _, given = Headers(scope=scope).get("authorization", "").partition(" ")
        if scheme.lower() == "bearer" and secrets.compare_digest(
            given.strip().encode("latin-1"), self.token.encode()
        ):
            return True
        path = scope["path"].removeprefix(scope.get("app_root_path", scope.get("root_path", "")))
        return scope.get("method") in ("GET", "HEAD") and bool(_OPEN.fullmatch(path))
