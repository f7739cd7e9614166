"""Running one environment's episodes, for all the server's protocols."""

import asyncio
import time
from collections.abc import AsyncIterator, Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import asynccontextmanager
from typing import TypeVar

from scrubgym.core.environment import CHOOSING, Observation, Reset, State, validated
from scrubgym.generation.family import family_of
from scrubgym.generation.sources import one_for_each
from scrubgym.server.encoding import Json
from scrubgym.server.errors import Forbidden, RequestError, WrongState
from scrubgym.server.history import History
from scrubgym.server.provider import TaskProvider
from scrubgym.server.sessions import ServedEpisode, Session, Sessions
from scrubgym.server.settings import ServerSettings

MAX_ROWS = 10_000
"""The most rows that a client may ask for. A recipe may have more."""
_MAX_LEVEL = 12
"""Higher levels only add size, which a client may not choose without limit."""
_MAX_EPISODE_ID_LENGTH = 255

# Work within all three limits runs on the event loop, since moving it to a thread would take as
# long as the work.
_LIGHT_TASK_BYTES = 128 << 10
_LIGHT_ACTION_BYTES = 16 << 10
_LIGHT_SECONDS = 0.025
_THREADS = 16

T = TypeVar("T")


class Service:
    def __init__(
        self, env: str, settings: ServerSettings, provider: TaskProvider, sessions: Sessions
    ) -> None:
        self.env, self.settings, self.provider, self.sessions = env, settings, provider, sessions
        self.family = family_of(env)
        self.environment = self.family.environment_for(settings.actions, settings.sandbox)
        self.tasks = provider.sources[env].tasks
        # Each environment has its own threads, so a queue for the SQL sandbox blocks no other.
        self._threads = ThreadPoolExecutor(_THREADS, thread_name_prefix=env)

    async def reset(self, session: Session, options: Json) -> Observation:
        """Start an episode.

        If the request is refused, the session's current episode is unchanged.
        """
        async with _turn(session):
            request = self._request(options)
            in_order = self.environment.plays_every_task
            requests = one_for_each(request, self.tasks) if in_order else [request]
            bundles = await self.provider.episode(self.env, requests)
            environment = self.environment(
                lambda _: bundles,
                sealed=self.settings.sealed,
                reward=self.settings.reward,
                hide_breaches=self.settings.hide_breaches,
            )
            size = sum(len(data) for bundle in bundles for data in bundle.task.files.values())
            heavy = self.environment.blocks or size > _LIGHT_TASK_BYTES
            episode = ServedEpisode(environment, bundles, request.episode_id or session.id, heavy)
            observation: Observation = await self._run(
                episode,
                lambda: environment.reset(episode_id=session.id, **request.overrides),
            )
            if session.transport == "page":
                episode.history = History(request.seed, observation)
            session.episode = episode
            return observation

    async def step(self, session: Session, action: Json, size: int) -> Observation:
        """Take one action. `size` is the size of the request in bytes."""
        async with _turn(session):
            episode = _episode_of(session)
            action.pop("metadata", None)  # OpenEnv's typed clients add it to every action.
            slow = size > _LIGHT_ACTION_BYTES or self.environment.is_slow(action)
            observation: Observation = await self._run(
                episode, lambda: episode.environment.step(action), slow=slow
            )
            episode.step_count = observation.step_count
            if episode.history:
                episode.history.record(action, size, observation)
            return observation

    async def state(self, session: Session) -> State:
        return await self.read(
            session,
            lambda episode: episode.environment.state.model_copy(
                update={"episode_id": episode.episode_id}
            ),
        )

    async def read(
        self, session: Session, look: Callable[[ServedEpisode], T], *, slow: bool = False
    ) -> T:
        async with _turn(session):
            episode = _episode_of(session)
            return await self._run(episode, lambda: look(episode), slow=slow)

    def reset_schema(self) -> Json:
        """Return the schema of the reset options to offer. A sealed server offers no overrides."""
        schema = Reset.model_json_schema()
        if self.settings.sealed:
            offered = set(CHOOSING) - {"seed"}
            schema["properties"] = {k: v for k, v in schema["properties"].items() if k in offered}
        return schema

    def top_level(self, task_name: str) -> int:
        """The highest level that a client may ask of this task, or 0 if it may ask for none."""
        top = self.provider.sources[self.env].top_level(task_name)
        return 0 if self.settings.benchmark else min(top, _MAX_LEVEL)

    def _request(self, options: Json) -> Reset:
        request: Reset = validated(Reset, options, "reset")
        if self.settings.sealed and request.seed is not None:
            raise Forbidden("This server is sealed, so a reset cannot choose its `seed`.")
        if self.settings.benchmark and request.overrides:
            name = min(request.overrides)
            raise Forbidden(f"This server is a benchmark, so a reset cannot choose its `{name}`.")
        if (request.rows or 0) > MAX_ROWS:
            raise RequestError(f"Bad reset: rows: a client may ask for at most {MAX_ROWS:,}.")
        if (request.level or 0) > _MAX_LEVEL:
            raise RequestError(f"Bad reset: level: a client may ask for at most {_MAX_LEVEL}.")
        if len(request.episode_id or "") > _MAX_EPISODE_ID_LENGTH:
            raise RequestError(
                f"Bad reset: episode_id: at most {_MAX_EPISODE_ID_LENGTH} characters."
            )
        return request

    async def _run(self, episode: ServedEpisode, work: Callable[[], T], *, slow: bool = False) -> T:
        def timed() -> T:
            start = time.thread_time()
            try:
                return work()
            finally:
                episode.heavy |= time.thread_time() - start > _LIGHT_SECONDS

        if episode.heavy or slow:
            return await asyncio.get_running_loop().run_in_executor(self._threads, timed)
        return timed()


@asynccontextmanager
async def _turn(session: Session) -> AsyncIterator[None]:
    """Lock the session, so that its requests run one at a time and it cannot expire during one."""
    async with session.lock:
        try:
            yield
        except Exception as error:
            refusal = RequestError.of(error)
            refusal.step_count = session.episode.step_count if session.episode else None
            raise refusal from None
        finally:
            session.used = time.monotonic()


def _episode_of(session: Session) -> ServedEpisode:
    if session.episode is None:
        raise WrongState("This session has no episode yet. Reset first.")
    return session.episode
