"""One episode between a model and an environment, which may be local or on a server."""

import json
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from threading import Event
from typing import Any

from scrubgym.agents.llm.endpoint import ContextOverflow, Endpoint
from scrubgym.agents.llm.history import History
from scrubgym.agents.llm.responses import Reply
from scrubgym.agents.prompting import TOOL, Move, system_prompt
from scrubgym.core.actions import Action
from scrubgym.core.agent import Attempt, Unreachable, public_episode
from scrubgym.core.bundle import Task
from scrubgym.core.environment import Environment, Observation
from scrubgym.core.transcripts import EpisodeRecord, Turn


@dataclass(frozen=True)
class Seen:
    """The fields of an observation that all families share. The model is shown only `text`."""

    text: str
    steps_left: int
    done: bool
    reward: float
    score: float | None
    error: str | None = None

    @classmethod
    def of(cls, obs: Observation) -> "Seen":
        error = getattr(obs, "error", None)
        return cls(obs.text(), obs.steps_left, obs.done, obs.reward, obs.score, error)


def converse(
    endpoint: Endpoint,
    action_type: type[Action],
    seen: Seen,
    step: Callable[[dict[str, Any]], Seen],
    stop: Event,
) -> Iterator[tuple[Turn, Seen]]:
    """Yield each turn and the observation after it.

    An endpoint failure raises, with no fallback.
    """
    history = History(_system(endpoint, action_type), seen.text, endpoint.llm.context_chars)
    while not seen.done:
        try:
            reply = endpoint.ask(history.messages(), action_type, stop)
        except ContextOverflow:
            if history.shrink():
                continue
            raise
        move = _move(action_type, reply)
        action = move.action.model_dump(exclude_defaults=True)
        turn = Turn(
            prompt=history.newest,
            left_out=history.left_out,
            reply=reply.text,
            reasoning=dict(reply.reasoning) or None,
            action=None if move.wasted else action,
            wasted=move.wasted,
            tokens=reply.tokens,
            seconds=round(reply.seconds, 3),
        )
        seen = step(action)
        yield turn, seen
        feedback = move.feedback(seen.text, seen.steps_left)
        if reply.calls and not move.wasted:
            notice = "Only your first call was carried out.\n" * (len(reply.calls) > 1)
            arguments = json.dumps(action, ensure_ascii=False)
            history.add(arguments, reply.calls[0], notice + feedback, reply.reasoning)
        else:
            history.add(reply.text, None, feedback, reply.reasoning)


def play_model(
    endpoint: Endpoint, environment: type[Environment[Any, Any]], task: Task, stop: Event
) -> Attempt:
    env, action_type = (
        public_episode(environment, task, hide_breaches=endpoint.llm.hide_breaches),
        environment.action_type,
    )
    system, turns = _system(endpoint, action_type), []
    first = Seen.of(env.reset())
    try:
        for turn, _ in converse(endpoint, action_type, first, lambda a: Seen.of(env.step(a)), stop):
            turns.append(turn)
    except Unreachable as error:
        return Attempt(None, EpisodeRecord(system=system, steps=tuple(turns), errored=str(error)))
    return Attempt(env.output(), EpisodeRecord(system=system, steps=tuple(turns)))


def _system(endpoint: Endpoint, action_type: type[Action]) -> str:
    return system_prompt(action_type, tools=endpoint.llm.replies == "tools")


def _move(action_type: type[Action], reply: Reply) -> Move:
    if reply.unusable:  # Any JSON in a truncated reply may be only a draft.
        return Move.forfeit(action_type, reply.unusable)
    if reply.calls and reply.calls[0].function.name != TOOL:
        return Move.forfeit(action_type, f"The only tool is `{TOOL}`.")
    return Move.of(action_type, reply.text)
