"""Relaying a request, or a whole WebSocket, to the process that has its session.

The ASGI messages are passed as they are, so the owner treats the request like one of its own.
"""

import asyncio
import pickle
import socket
from collections.abc import AsyncIterator, Sequence
from contextlib import asynccontextmanager, suppress
from dataclasses import dataclass

from starlette.types import ASGIApp, Message, Receive, Scope, Send

from scrubgym.server.encoding import refused
from scrubgym.server.errors import NoSession
from scrubgym.server.processes.inbox import Inbox, Peer
from scrubgym.server.processes.sessions import Elsewhere

_SCOPE_KEYS = (
    *("type", "asgi", "http_version", "method", "scheme", "server", "client"),
    *("root_path", "path", "raw_path", "query_string", "headers", "subprotocols"),
)
_LENGTH_BYTES = 8
_INTERNAL_ERROR = 1011


@dataclass(frozen=True)
class Relay:
    """Lets the app try each request, and relays those for which it raises `Elsewhere`.

    The app must raise that before it has changed or sent anything.
    """

    app: ASGIApp
    inboxes: Sequence[Inbox]

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        read: list[Message] = [{key: scope[key] for key in _SCOPE_KEYS if key in scope}]

        async def recording() -> Message:
            read.append(message := await receive())
            return message

        try:
            await self.app(scope, recording if scope["type"] == "http" else receive, send)
        except Elsewhere as elsewhere:
            ours, theirs = socket.socketpair()
            async with _channel(ours) as channel:
                with theirs:
                    await self.inboxes[elsewhere.owner].put(Peer.RELAY, theirs)
                await _pass_on(channel, read, receive, send)

    async def answer(self, connection: socket.socket) -> None:
        """Serve the request that another process relays over this socket."""
        async with _channel(connection) as channel:
            if (scope := await channel.read()) is None:
                return

            async def receive() -> Message:
                return await channel.read() or {"type": f"{scope['type']}.disconnect", "code": 1006}

            await self(scope, receive, channel.write)
            await channel.finish()


@dataclass(frozen=True)
class _Channel:
    """Messages between two processes. Those for a process that has gone are dropped."""

    reader: asyncio.StreamReader
    writer: asyncio.StreamWriter

    async def read(self) -> Message | None:
        """Return the next message, or None if there will be no more."""
        try:
            length = int.from_bytes(await self.reader.readexactly(_LENGTH_BYTES))
            message: Message = pickle.loads(await self.reader.readexactly(length))
        except (EOFError, ConnectionError):
            return None
        return message

    async def write(self, message: Message) -> None:
        if not self.writer.is_closing():
            data = pickle.dumps(message)
            self.writer.write(len(data).to_bytes(_LENGTH_BYTES) + data)
            with suppress(ConnectionError):
                await self.writer.drain()

    async def finish(self) -> None:
        """Wait for the other end to close. Closing first could lose it our last messages."""
        if not self.writer.is_closing():
            self.writer.write_eof()
            while await self.read():
                pass


@asynccontextmanager
async def _channel(connection: socket.socket) -> AsyncIterator[_Channel]:
    reader, writer = await asyncio.open_unix_connection(sock=connection)
    try:
        yield _Channel(reader, writer)
    finally:
        writer.close()


async def _pass_on(channel: _Channel, read: list[Message], receive: Receive, send: Send) -> None:
    """Carry messages both ways. `read` has the scope, and the messages that the app had read."""

    async def inward() -> None:
        for message in read:
            await channel.write(message)
        while not message["type"].endswith(".disconnect"):
            await channel.write(message := await receive())

    scope, last, carrying = read[0], None, asyncio.create_task(inward())
    try:
        with suppress(OSError):  # The client has gone.
            while message := await channel.read():
                await send(last := message)
            # The owner has died if it left a client that is still there without an ending.
            if scope["type"] == "http" and last is None:
                lost = NoSession("The process that had this session died. Reset to start another.")
                await refused(lost)(scope, receive, send)
            elif scope["type"] == "websocket" and not (carrying.done() or _is_close(last)):
                await send({"type": "websocket.close", "code": _INTERNAL_ERROR})
    finally:
        carrying.cancel()


def _is_close(message: Message | None) -> bool:
    return message is not None and message["type"] == "websocket.close"
