"""Passing open sockets to another process."""

import asyncio
import os
import socket
from dataclasses import dataclass
from enum import Enum

_RETRY_SECONDS = 0.005


class Peer(Enum):
    """Who is at the other end of a socket."""

    CLIENT = b"c"
    RELAY = b"r"


@dataclass(frozen=True)
class Inbox:
    """The sockets that are waiting for one process.

    It is a pair of Unix sockets with no address, so only the server's own processes can reach it.
    """

    sending: socket.socket
    receiving: socket.socket

    @classmethod
    def of(cls, sending: int, receiving: int) -> "Inbox":
        for descriptor in (sending, receiving):
            os.set_blocking(descriptor, False)
            os.set_inheritable(descriptor, False)
        return cls(socket.socket(fileno=sending), socket.socket(fileno=receiving))

    @classmethod
    def new(cls) -> "Inbox":
        return cls.of(*(end.detach() for end in socket.socketpair()))

    @property
    def descriptors(self) -> tuple[int, int]:
        return self.sending.fileno(), self.receiving.fileno()

    async def put(self, peer: Peer, connection: socket.socket) -> None:
        """Send a copy of the socket, and wait for room if the inbox is full."""
        while True:
            try:
                socket.send_fds(self.sending, [peer.value], [connection.fileno()])
                return
            except BlockingIOError:
                await asyncio.sleep(_RETRY_SECONDS)

    def take(self) -> tuple[Peer, socket.socket]:
        """Return the next socket. Call this only when `receiving` is readable."""
        peer, descriptors, _, _ = socket.recv_fds(self.receiving, 1, 1)
        if not descriptors:
            raise OSError("A connection was dropped, because too many files are open.")
        os.set_inheritable(descriptors[0], False)
        return Peer(peer), socket.socket(fileno=descriptors[0])

    def close(self) -> None:
        self.sending.close()
        self.receiving.close()
