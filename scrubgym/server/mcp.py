"""The environment as two MCP tools, for any MCP client and for OpenEnv's own.

This does not use the MCP SDK, because OpenEnv does not work through its transport (mcp 2.4).
`openenv validate` posts `{}` and needs a 200, where the SDK answers 400. OpenEnv's client calls
`openenv/session/create` with no `initialize`, which the SDK allows only if it keeps no sessions for
MCP clients either. OpenEnv also sends MCP calls inside `/ws` messages. Importing the SDK's server
would besides take as long as all the other imports of this one. The tests use the SDK's client.
"""

from importlib.metadata import version
from typing import Annotated

from fastapi import APIRouter, Header, Request, Response

from scrubgym.server import tools
from scrubgym.server.encoding import Json, an_object, body_of, response, takes
from scrubgym.server.errors import (
    AtCapacity,
    InternalError,
    NoSession,
    NotJson,
    RequestError,
    UnknownType,
)
from scrubgym.server.service import Service
from scrubgym.server.sessions import Session

_PROTOCOLS = ("2025-06-18", "2025-03-26")
"""The first is offered to a client that asks for neither."""
_SESSION_HEADER, _VERSION_HEADER = "Mcp-Session-Id", "MCP-Protocol-Version"


class _NotRpc(RequestError):
    pass


class _BadVersion(RequestError):
    status = 400


_CODES = {
    _BadVersion: -32600,
    NotJson: -32700,
    _NotRpc: -32600,
    UnknownType: -32601,
    InternalError: -32603,
    AtCapacity: -32000,
}
_INVALID_PARAMS = -32602


def mcp_routes(service: Service) -> APIRouter:
    router = APIRouter(tags=["mcp"])
    example = {"jsonrpc": "2.0", "id": 1, "method": "tools/list"}

    @router.post("/mcp", openapi_extra=takes({"type": "object"}, example))
    async def call(request: Request) -> Response:
        """JSON-RPC 2.0. `initialize` or `openenv/session/create` opens a session."""
        call: Json = {}
        try:
            call = await body_of(request)
            if call.get("method") != "initialize":  # That call is where a version is agreed on.
                _check_version(request)
            named = request.headers.get(_SESSION_HEADER)
            session = service.sessions.find(service.env, named) if named else None
            if call.get("method") == "initialize" and "id" in call and session is None:
                session = service.sessions.open(service.env, "mcp")
        except RequestError as refusal:
            # A 404 is what tells an MCP client to initialize again.
            return response(failure(call.get("id"), refusal), refusal.status)
        headers = {_SESSION_HEADER: session.id} if session else {}
        reply = await answer(service, call, session)
        return response(reply, headers=headers) if reply else Response(status_code=202)

    @router.delete("/mcp", status_code=204)
    async def close(request: Request, mcp_session_id: Annotated[str, Header()]) -> None:
        """End a session."""
        _check_version(request)
        service.sessions.close(service.sessions.find(service.env, mcp_session_id))

    return router


def _check_version(request: Request) -> None:
    if (asked := request.headers.get(_VERSION_HEADER, _PROTOCOLS[0])) not in _PROTOCOLS:
        raise _BadVersion(
            f"The protocol version {asked!r:.40} is not one of {', '.join(_PROTOCOLS)}."
        )


async def answer(service: Service, call: Json, session: Session | None) -> Json | None:
    """Return the reply to a call, or None for a notification.

    `session` is the one that the connection or its header names.
    """
    try:
        if call.get("jsonrpc") != "2.0" or not isinstance(method := call.get("method"), str):
            raise _NotRpc('A call needs `"jsonrpc": "2.0"` and a `method`.')
        if "id" not in call:  # A notification. None that MCP defines needs any work here.
            return None
        params = an_object(call.get("params"), "`params`")
        if session is None and params.get("session_id"):
            session = service.sessions.find(service.env, params["session_id"])
        result = await _result(service, method, params, session)
    except Exception as error:
        return failure(call.get("id"), RequestError.of(error))
    return {"jsonrpc": "2.0", "id": call.get("id"), "result": result}


def failure(call_id: object, refusal: RequestError) -> Json:
    code = _CODES.get(type(refusal), _INVALID_PARAMS)
    error = {"code": code, "message": str(refusal), "data": refusal.as_data()}
    return {"jsonrpc": "2.0", "id": call_id, "error": error}


async def _result(service: Service, method: str, params: Json, session: Session | None) -> Json:
    match method:
        case "initialize":
            asked = params.get("protocolVersion")
            return {
                "protocolVersion": asked if asked in _PROTOCOLS else _PROTOCOLS[0],
                "capabilities": {"tools": {}},
                "serverInfo": {"name": f"scrubgym-{service.env}", "version": version("scrubgym")},
            }
        case "ping":
            return {}
        case "tools/list":
            return {"tools": tools.listed(service, session)}
        case "tools/call":
            return await tools.call(
                service, _needed(session), params.get("name"), params.get("arguments")
            )
        case "openenv/session/create":
            return {"session_id": (session or service.sessions.open(service.env, "mcp")).id}
        case "openenv/session/close":
            service.sessions.close(closed := _needed(session))
            return {"session_id": closed.id, "closed": True}
    raise UnknownType(f"There is no method {method[:60]!r}.")


def _needed(session: Session | None) -> Session:
    if session is None:
        raise NoSession("This needs a session. Call `initialize` or `openenv/session/create`.")
    return session
