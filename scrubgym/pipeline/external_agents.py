"""Turning any of the ways to specify an agent into an object that runs one task."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from threading import Event
from typing import Any

from scrubgym.agents.functions import Function, load_function, play_function
from scrubgym.agents.llm.settings import LLM, behaviour, completed
from scrubgym.core.agent import Agent, Attempt
from scrubgym.core.bundle import Task
from scrubgym.corpus.manifest import checksum
from scrubgym.errors import ScrubgymError, suggest
from scrubgym.generation.family import family_of
from scrubgym.pipeline.programs import Command, play_program

AnyAgent = str | LLM | Command | Function

_EPISODES_OF_A_MODEL = 4


@dataclass(frozen=True)
class ExternalAgent:
    """An agent that is not built in. Its episodes may cost money, so each is saved when it ends."""

    name: str | None
    settings: dict[str, Any]
    """The settings that identify the agent. They are stored, so they never hold a key."""
    play: Callable[[Task, Event], Attempt]
    """Runs one task, and stops soon after the event is set.

    Raises Refused if no task can be run.
    """
    at_once: int = 1


def external_agent(agent: AnyAgent) -> ExternalAgent | str:
    """Resolve a user's agent.

    A string that can only name a built-in agent is returned unchanged.
    """
    if agent == "llm":
        agent = LLM()
    if isinstance(agent, LLM):
        return _model(completed(agent))
    if isinstance(agent, Command):
        # Only a checksum is stored, since a command may contain a key.
        settings = {
            "command": checksum(agent.line.encode(errors="replace")),
            "timeout": agent.timeout,
        }
        return ExternalAgent(None, settings, partial(play_program, agent))
    if isinstance(agent, str):
        return _function(agent, load_function(agent)) if ":" in agent else agent
    if not callable(agent):
        raise ScrubgymError(f"An agent cannot be a {type(agent).__name__}.")
    named = agent if hasattr(agent, "__qualname__") else type(agent)
    return _function(f"{named.__module__}:{named.__qualname__}", agent)


def agent_for(agent: AnyAgent, env: str) -> Agent:
    """Return an agent for single tasks outside a run.

    Its `solve` raises if the agent fails or cannot be reached.
    """
    external, family = external_agent(agent), family_of(env)
    if isinstance(external, str):
        if (built_in := family.agent(external)) is None:
            hint = suggest(external, [*(each.name for each in family.agents), "llm"])
            raise ScrubgymError(f"There is no agent {external!r} for {env} tasks. {hint}")
        return built_in

    def solve(task: Task) -> bytes | None:
        attempt = external.play(task, Event())
        if trouble := attempt.record.errored or attempt.record.failed:
            raise ScrubgymError(f"The agent did not finish. {trouble}")
        return attempt.output

    return Agent(external.name or "the command", "baseline", "A user's own.", solve)


def _model(llm: LLM) -> ExternalAgent:
    from scrubgym.agents.llm.conversation import play_model  # The client library loads here.
    from scrubgym.agents.llm.endpoint import Endpoint

    endpoint = Endpoint(llm)

    def play(task: Task, stop: Event) -> Attempt:
        return play_model(endpoint, family_of(task.env).environment, task, stop)

    return ExternalAgent(llm.model, behaviour(llm), play, _EPISODES_OF_A_MODEL)


def _function(name: str, function: Function) -> ExternalAgent:
    def play(task: Task, stop: Event) -> Attempt:
        return play_function(function, family_of(task.env).environment, task, stop)

    return ExternalAgent(name, {"function": name}, play)
