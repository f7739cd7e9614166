"""Running many episodes at once. Threads suffice, since they wait on an endpoint or a program."""

import time
from collections.abc import Callable, Iterator
from contextlib import suppress
from queue import Empty, SimpleQueue
from threading import Event, Lock, Thread

from scrubgym.core.agent import Agent
from scrubgym.core.bundle import Bundle, Task
from scrubgym.core.environment import ActionSet
from scrubgym.core.transcripts import EpisodeRecord, Transcript
from scrubgym.corpus.manifest import checksum
from scrubgym.errors import ScrubgymError, suggest
from scrubgym.generation.family import family_of
from scrubgym.pipeline.external_agents import (
    AnyAgent,
    ExternalAgent,
    check_sandbox_is_used,
    external_agent,
)
from scrubgym.sandbox.code import Sandbox

Played = tuple[Task, Transcript, bytes | None]

_SECONDS_TO_STOP = 1
"""How long to wait at shutdown: enough to end a program, but not to finish a pending request."""


def play_all(
    external: ExternalAgent,
    corpus: str,
    episodes: Iterator[tuple[Bundle, int]],
    at_once: int,
    keep: Callable[[Task, Transcript, bytes | None], None],
) -> None:
    """Run the episodes on `at_once` threads, and call `keep` in this thread with each result.

    The first exception, from any thread, stops them all.
    """
    ended: SimpleQueue[Played | BaseException | None] = SimpleQueue()
    stop, taking = Event(), Lock()

    def work() -> None:
        try:
            while not stop.is_set():
                with taking:
                    episode = next(episodes, None)
                if episode is None:
                    break
                if played := _played(external, corpus, *episode, stop):
                    ended.put(played)
        except BaseException as error:
            stop.set()
            ended.put(error)
        ended.put(None)

    # These are daemon threads, unlike an executor's, so Ctrl-C never waits for a slow endpoint.
    threads = [Thread(target=work, daemon=True) for _ in range(at_once)]
    try:
        for thread in threads:
            thread.start()
        for _ in threads:
            while (outcome := ended.get()) is not None:
                if isinstance(outcome, BaseException):
                    raise outcome
                keep(*outcome)
    finally:
        stop.set()
        deadline = time.monotonic() + _SECONDS_TO_STOP
        for thread in filter(Thread.is_alive, threads):
            thread.join(max(0, deadline - time.monotonic()))
        with suppress(Empty):
            while True:
                if isinstance(late := ended.get_nowait(), tuple) and not late[1].errored:
                    keep(*late)


def agent_for(
    agent: AnyAgent,
    env: str,
    actions: ActionSet = "default",
    sandbox: Sandbox | str | None = None,
    keep: Callable[[Task, Transcript], None] | None = None,
) -> Agent:
    """Return an agent for single tasks outside a run. A built-in one makes no transcript.

    Its `solve` calls `keep`, and then raises if the agent failed or could not be reached.
    """
    external, family = external_agent(agent, actions, sandbox), family_of(env)
    if isinstance(external, str):
        if (built_in := family.agent(external)) is None:
            hint = suggest(external, [*(each.name for each in family.agents), "llm"])
            raise ScrubgymError(f"There is no agent {external!r} for {env} tasks. {hint}")
        return built_in
    if sandbox is not None:
        check_sandbox_is_used(agent, actions, [env])

    def solve(task: Task) -> bytes | None:
        played = _played(external, "", Bundle(task, None), 0, Event())
        assert played
        _, transcript, output = played
        if keep:
            keep(task, transcript)
        if trouble := transcript.errored or transcript.failed:
            raise ScrubgymError(f"The agent did not finish. {trouble}")
        return output

    return Agent(external.name or "the command", "baseline", "A user's own.", solve)


def _played(
    external: ExternalAgent, corpus: str, bundle: Bundle, repeat: int, stop: Event
) -> Played | None:
    started = time.monotonic()
    attempt = external.play(bundle.task, stop)
    if stop.is_set():  # The episode may have been cut short through no fault of the agent.
        return None
    seconds = round(time.monotonic() - started, 3)
    family, output = family_of(bundle.task.env), attempt.output
    if external.actions == "code" or not family.has_environment:
        output = output or None  # The environment gives no bytes for a file that is not there.
        record, score = _paid_at_end(attempt.record, bundle, output)
    else:
        record, score = _replayed(attempt.record, bundle)
    transcript = Transcript(
        **dict(record),
        id=bundle.task.id,
        env=bundle.task.env,
        repeat=repeat,
        corpus=corpus,
        settings=external.settings,
        output=None if output is None else checksum(output),
        score=score,
        seconds=seconds,
    )
    return bundle.task, transcript, output


def _paid_at_end(
    record: EpisodeRecord, bundle: Bundle, output: bytes | None
) -> tuple[EpisodeRecord, float | None]:
    """Score the output itself. Code is never replayed, since it may act differently each time."""
    if bundle.private is None or not record.steps or record.errored:
        return record, None
    signed = family_of(bundle.task.env).signed_score(bundle.task, bundle.private, output or b"")
    rewards = [*[0.0] * (len(record.steps) - 1), score := max(0.0, signed)]
    steps = (s.model_copy(update={"reward": r}) for s, r in zip(record.steps, rewards, strict=True))
    return record.model_copy(update={"steps": tuple(steps)}), score


def _replayed(record: EpisodeRecord, bundle: Bundle) -> tuple[EpisodeRecord, float | None]:
    """Replay the actions to get the rewards and score, since the agent's environment had no
    answer.
    """
    if bundle.private is None or not record.steps:
        return record, None
    env = family_of(bundle.task.env).environment(lambda _: bundle)
    env.reset()
    steps = tuple(s.model_copy(update={"reward": env.step(s.action).reward}) for s in record.steps)
    return record.model_copy(update={"steps": steps}), env.state.score
