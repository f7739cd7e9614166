"""OpenEnv's WebSocket protocol. A socket holds one session, which ends with it."""

import asyncio
from collections.abc import Awaitable, Callable
from contextlib import suppress

from fastapi import APIRouter, WebSocket, WebSocketDisconnect
from pydantic_core import to_json

from scrubgym.core.environment import Observation
from scrubgym.errors import suggest
from scrubgym.server import mcp, tools
from scrubgym.server.encoding import an_object, fields_of, parsed
from scrubgym.server.errors import NoSession, RequestError, UnknownType, WrongState
from scrubgym.server.service import Service
from scrubgym.server.sessions import Session

_TYPES = ("reset", "step", "state", "close", "mcp")
_PARTING_SECONDS = 5

Answer = Callable[[Service, Session, str | bytes], Awaitable[bytes | None]]
"""Returns the reply to a message: empty if it needs none, and None to close the socket."""


def socket_routes(service: Service) -> APIRouter:
    router = APIRouter()

    @router.websocket("/ws")
    async def episodes(socket: WebSocket) -> None:
        await _hold(service, socket, _answer)

    @router.websocket("/mcp")
    async def tools(socket: WebSocket) -> None:
        await _hold(service, socket, _answer_call, "mcp")

    return router


async def _hold(
    service: Service, socket: WebSocket, answer: Answer, subprotocol: str | None = None
) -> None:
    service.sessions.check_here(socket.query_params.get("session_id"))
    await socket.accept(subprotocol if subprotocol in socket.scope["subprotocols"] else None)
    parting = None
    try:
        await _converse(service, socket, answer)
    except WebSocketDisconnect:
        return
    except RequestError as refusal:
        parting = refusal
    with suppress(WebSocketDisconnect, TimeoutError, RuntimeError):  # The client may be gone.
        async with asyncio.timeout(_PARTING_SECONDS):
            if parting:
                await socket.send_text(_error(parting).decode())
            await socket.close()


async def _converse(service: Service, socket: WebSocket, answer: Answer) -> None:
    sessions, named = service.sessions, socket.query_params.get("session_id")
    session = sessions.find(service.env, named) if named else sessions.open(service.env, "socket")
    if session.disconnect:
        raise WrongState("Another socket holds that session.")
    try:
        async with asyncio.timeout(None) as deadline:
            session.disconnect = lambda: deadline.reschedule(0)
            while (message := await socket.receive())["type"] == "websocket.receive":
                reply = await answer(
                    service, session, message.get("text") or message.get("bytes") or ""
                )
                if reply is None:
                    return
                if reply:
                    await socket.send_text(reply.decode())
                # Yield to the event loop, or a client that pipelines its messages would starve the
                # others.
                await asyncio.sleep(0)
            raise WebSocketDisconnect
    except TimeoutError:
        seconds = service.settings.idle_timeout
        raise NoSession(
            f"The session was closed, or expired after {seconds:g} idle seconds."
        ) from None
    finally:
        session.disconnect = None
        if not named:
            sessions.close(session)


async def _answer(service: Service, session: Session, text: str | bytes) -> bytes | None:
    try:
        message = parsed(text)
        data = an_object(message.get("data"), "`data`")
        match kind := message.get("type"):
            case "step" if tools.is_tool_step(data):
                result = await tools.step(service, session, data)
                return to_json({"type": "observation", "data": result})
            case "step":
                return _observed(await service.step(session, data, len(text)))
            case "reset":
                session.reset_by_trainer = True
                return _observed(await service.reset(session, data))
            case "state":
                return to_json({"type": "state", "data": await service.state(session)})
            case "mcp":
                reply = await mcp.answer(service, data, session)
                return to_json({"type": "mcp", "data": reply}) if reply else b""
            case "close":
                return None
        raise UnknownType(f"There is no message type {kind!r:.60}. {suggest(kind, _TYPES)}")
    except Exception as error:
        refusal = RequestError.of(error)
        refusal.step_count = session.episode.step_count if session.episode else None
        return _error(refusal)


async def _answer_call(service: Service, session: Session, text: str | bytes) -> bytes:
    try:
        reply = await mcp.answer(service, parsed(text), session)
    except RequestError as refusal:
        reply = mcp.failure(None, refusal)
    return to_json(reply) if reply else b""


def _observed(observation: Observation) -> bytes:
    return b'{"type":"observation","data":{"observation":{%b},"reward":%b,"done":%b}}' % (
        fields_of(observation),
        to_json(observation.reward),
        to_json(observation.done),
    )


def _error(refusal: RequestError) -> bytes:
    return to_json({"type": "error", "data": refusal.as_data()})
