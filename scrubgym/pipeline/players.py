"""From however a user names an agent, to something that plays one task."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from threading import Event
from typing import Any

from scrubgym.agents.base import Agent, Attempt
from scrubgym.agents.functions import Function, load_function, play_function
from scrubgym.agents.llm.settings import LLM, behaviour, completed
from scrubgym.corpus.manifest import checksum
from scrubgym.errors import ScrubgymError, suggest
from scrubgym.factory.family import family_of
from scrubgym.model.bundle import Task
from scrubgym.pipeline.programs import Command, play_program

AnyAgent = str | LLM | Command | Function

_EPISODES_OF_A_MODEL = 4


@dataclass(frozen=True)
class Player:
    """An agent that is not built in. Its episodes may cost money, so each is kept as it ends."""

    name: str | None
    settings: dict[str, Any]
    """What tells it from other agents. This is stored, so it never holds a key."""
    play: Callable[[Task, Event], Attempt]
    """It gives up soon after the event is set. It raises Refused if no task can be played."""
    at_once: int = 1


def player_for(agent: AnyAgent) -> Player | str:
    """A name that can only be a built-in agent's is returned as it is."""
    if agent == "llm":
        agent = LLM()
    if isinstance(agent, LLM):
        return _model(completed(agent))
    if isinstance(agent, Command):
        # Only a checksum, since people do write keys into commands.
        settings = {
            "command": checksum(agent.line.encode(errors="replace")),
            "timeout": agent.timeout,
        }
        return Player(None, settings, partial(play_program, agent))
    if isinstance(agent, str):
        return _function(agent, load_function(agent)) if ":" in agent else agent
    if not callable(agent):
        raise ScrubgymError(f"An agent cannot be a {type(agent).__name__}.")
    named = agent if hasattr(agent, "__qualname__") else type(agent)
    return _function(f"{named.__module__}:{named.__qualname__}", agent)


def agent_for(agent: AnyAgent, env: str) -> Agent:
    """For single tasks outside any run. Its `solve` raises if it fails or cannot be reached."""
    player, family = player_for(agent), family_of(env)
    if isinstance(player, str):
        if (built_in := family.agent(player)) is None:
            hint = suggest(player, [*(each.name for each in family.agents), "llm"])
            raise ScrubgymError(f"There is no agent {player!r} for {env} tasks. {hint}")
        return built_in

    def solve(task: Task) -> bytes | None:
        attempt = player.play(task, Event())
        if trouble := attempt.record.errored or attempt.record.failed:
            raise ScrubgymError(f"The agent did not finish. {trouble}")
        return attempt.output

    return Agent(player.name or "the command", "baseline", "A user's own.", solve)


def _model(llm: LLM) -> Player:
    from scrubgym.agents.llm.conversation import play_model  # The client library loads here.
    from scrubgym.agents.llm.endpoint import Endpoint

    endpoint = Endpoint(llm)

    def play(task: Task, stop: Event) -> Attempt:
        return play_model(endpoint, family_of(task.env).environment, task, stop)

    return Player(llm.model, behaviour(llm), play, _EPISODES_OF_A_MODEL)


def _function(name: str, function: Function) -> Player:
    def play(task: Task, stop: Event) -> Attempt:
        return play_function(function, family_of(task.env).environment, task, stop)

    return Player(name, {"function": name}, play)
