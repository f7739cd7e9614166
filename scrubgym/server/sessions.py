"""A server's sessions, with their limit and their expiry. Use this from the event loop only."""

import asyncio
import secrets
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import Any, Literal

from scrubgym.core.bundle import Bundle
from scrubgym.core.environment import Environment
from scrubgym.server.errors import AtCapacity, NoSession
from scrubgym.server.history import History

Transport = Literal["flat", "page", "socket", "mcp"]
"""How a session was opened."""


@dataclass
class ServedEpisode:
    """A session's current episode."""

    environment: Environment[Any, Any]
    bundles: Sequence[Bundle]
    episode_id: str
    heavy: bool
    """Whether its steps may be slow enough to delay other sessions, and so run in a thread."""
    step_count: int = 0
    history: History | None = None
    """Only an episode that was started on the page has one."""


@dataclass(eq=False)
class Session:
    env: str
    transport: Transport
    id: str
    episode: ServedEpisode | None = None
    used: float = field(default_factory=time.monotonic)
    lock: asyncio.Lock = field(default_factory=asyncio.Lock)
    disconnect: Callable[[], None] | None = None
    """Closes the session's socket. It is set only while a socket holds the session."""
    reset_by_trainer: bool = False
    """Whether its tasks are chosen outside MCP, so that an agent may not start another."""
    timer: asyncio.TimerHandle | None = None


class Sessions:
    """The open sessions of a server.

    Clients of the flat routes never close their sessions. Such a session therefore stops counting
    towards the limit when its episode ends, and the last `max_sessions` of them are kept for
    `/grader`.
    """

    def __init__(self, max_sessions: int, idle_timeout: float) -> None:
        self.max_sessions, self._idle_timeout = max_sessions, idle_timeout
        self._live: dict[str, Session] = {}
        self._finished: dict[str, Session] = {}
        self._latest: dict[str, str] = {}

    def __len__(self) -> int:
        return len(self._live)

    def open(self, env: str, transport: Transport) -> Session:
        if len(self) >= self.max_sessions:
            raise AtCapacity(
                f"All {self.max_sessions} sessions are in use. Try again, or raise --max-sessions."
            )
        session = Session(env, transport, self._new_id())
        self._live[session.id] = session
        self._watch(session)
        return session

    def latest(self, env: str) -> str | None:
        """The id of the session that this environment's `POST /reset` last gave out."""
        return self._latest.get(env)

    def set_latest(self, session: Session) -> None:
        self._latest[session.env] = session.id

    def check_here(self, session_id: object) -> None:
        """In a server of several processes, this hands the request to the session's own."""

    def live(self, env: str, session_id: object) -> Session | None:
        self.check_here(session_id)
        session = self._live.get(str(session_id))
        return session if session and session.env == env else None

    def find(self, env: str, session_id: object) -> Session:
        self.check_here(session_id)
        session = self._live.get(str(session_id)) or self._finished.get(str(session_id))
        if session is None:
            raise NoSession(
                "There is no such session. It was closed, or never began, or expired after "
                f"{self._idle_timeout:g} idle seconds. Reset to start another."
            )
        if session.env != env:
            raise NoSession(f"That session belongs to /{session.env}, and this is /{env}.")
        return session

    def retire(self, session: Session) -> None:
        if self._live.pop(session.id, None):
            self._finished[session.id] = session
        if len(self._finished) > self.max_sessions:
            self.close(next(iter(self._finished.values())))

    def close(self, session: Session) -> None:
        self._live.pop(session.id, None)
        self._finished.pop(session.id, None)
        if session.timer:
            session.timer.cancel()
        if session.disconnect:
            session.disconnect()
        if session.episode:
            session.episode.environment.close()

    def stop_episodes(self) -> None:
        """Stop the steps that are still running, which the process would otherwise wait for."""
        for session in self._live.values():
            if session.episode:
                session.episode.environment.close()

    def _new_id(self) -> str:
        return secrets.token_urlsafe(16)

    def _watch(self, session: Session) -> None:
        idle = 0 if session.lock.locked() else time.monotonic() - session.used
        if idle >= self._idle_timeout:
            self.close(session)
        else:
            wait = max(0.01, self._idle_timeout - idle)
            session.timer = asyncio.get_running_loop().call_later(wait, self._watch, session)
