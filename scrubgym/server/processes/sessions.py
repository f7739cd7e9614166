"""The sessions of one process among several."""

import fcntl
import os
import struct
from collections.abc import Iterator
from contextlib import contextmanager

from scrubgym.core.families import family_names
from scrubgym.server.sessions import Session, Sessions, Transport
from scrubgym.server.settings import ServerSettings

_COUNT = struct.Struct("q")
_ID_BYTES = 64


class Elsewhere(BaseException):
    """A request's session is in another process.

    It is not an Exception, so that it passes the handlers that turn those into replies.
    """

    def __init__(self, owner: int) -> None:
        self.owner = owner


class SharedFile:
    """Holds how many live sessions each process has, and each environment's latest session."""

    def __init__(self, descriptor: int, processes: int) -> None:
        self.descriptor, self._counts_bytes = descriptor, processes * _COUNT.size
        self._offsets = {
            env: self._counts_bytes + at * _ID_BYTES for at, env in enumerate(family_names())
        }

    @contextmanager
    def locked(self) -> Iterator[None]:
        """Keep the other processes out. The system releases the lock if this one dies."""
        fcntl.lockf(self.descriptor, fcntl.LOCK_EX)
        try:
            yield
        finally:
            fcntl.lockf(self.descriptor, fcntl.LOCK_UN)

    def total(self) -> int:
        counts = os.pread(self.descriptor, self._counts_bytes, 0)
        return sum(count for (count,) in _COUNT.iter_unpack(counts))

    def set_count(self, process: int, count: int) -> None:
        os.pwrite(self.descriptor, _COUNT.pack(count), process * _COUNT.size)

    def latest(self, env: str) -> str | None:
        with self.locked():
            held = os.pread(self.descriptor, _ID_BYTES, self._offsets[env])
        return held.rstrip(b"\0").decode() or None

    def set_latest(self, env: str, session_id: str) -> None:
        with self.locked():
            held = session_id.encode().ljust(_ID_BYTES, b"\0")
            os.pwrite(self.descriptor, held, self._offsets[env])


class SharedSessions(Sessions):
    """Each id starts with the number of its process, and the limit covers all the processes."""

    def __init__(self, settings: ServerSettings, shared: SharedFile, process: int) -> None:
        super().__init__(settings.max_sessions, settings.idle_timeout)
        self._shared, self._process = shared, process
        self._others = {str(other) for other in range(settings.processes) if other != process}

    def __len__(self) -> int:
        return self._shared.total()

    def open(self, env: str, transport: Transport) -> Session:
        with self._shared.locked():
            session = super().open(env, transport)
            self._publish()
        return session

    def retire(self, session: Session) -> None:
        super().retire(session)
        self._publish()

    def close(self, session: Session) -> None:
        super().close(session)
        self._publish()

    def latest(self, env: str) -> str | None:
        return self._shared.latest(env)

    def set_latest(self, session: Session) -> None:
        self._shared.set_latest(session.env, session.id)

    def check_here(self, session_id: object) -> None:
        if (owner := str(session_id).partition("-")[0]) in self._others:
            raise Elsewhere(int(owner))

    def _new_id(self) -> str:
        return f"{self._process}-{super()._new_id()}"

    def _publish(self) -> None:
        self._shared.set_count(self._process, len(self._live))
