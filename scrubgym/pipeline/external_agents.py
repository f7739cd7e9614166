"""Turning any of the ways to specify an agent into an object that runs one task."""

from collections.abc import Callable, Iterable
from dataclasses import asdict, dataclass, replace
from functools import partial
from threading import Event
from typing import Any

from scrubgym.agents.functions import Function, load_function, play_function
from scrubgym.agents.llm.settings import LLM, behaviour, completed
from scrubgym.core.agent import Attempt
from scrubgym.core.bundle import Task
from scrubgym.core.environment import ActionSet, Environment
from scrubgym.corpus.manifest import checksum
from scrubgym.errors import ScrubgymError
from scrubgym.generation.family import check_actions, family_of
from scrubgym.pipeline.programs import Command, play_program, play_sandboxed
from scrubgym.sandbox.code import Sandbox, as_sandbox, check_sandbox

AnyAgent = str | LLM | Command | Function
_EnvironmentFor = Callable[[Task], type[Environment[Any, Any]]]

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
    actions: ActionSet = "default"


def external_agent(
    agent: AnyAgent, actions: ActionSet = "default", sandbox: Sandbox | str | None = None
) -> ExternalAgent | str:
    """Resolve a user's agent.

    A string that can only name a built-in agent is returned unchanged.
    """
    check_actions(actions)
    if agent == "llm":
        agent = LLM()
    if isinstance(agent, Command):
        if actions == "code":
            raise ScrubgymError("A command takes no actions, so leave out --actions code.")
        return _command(agent, sandbox)
    if isinstance(agent, str) and ":" not in agent:
        if actions == "code" or sandbox is not None:
            raise ScrubgymError("--actions code and --sandbox are not for a built-in agent.")
        return agent

    def environment(task: Task) -> type[Environment[Any, Any]]:
        return family_of(task.env).environment_for(actions, sandbox)

    if isinstance(agent, LLM):
        external = _model(completed(agent), environment)
    elif isinstance(agent, str):
        external = _function(agent, load_function(agent), environment)
    elif callable(agent):
        named = agent if hasattr(agent, "__qualname__") else type(agent)
        external = _function(f"{named.__module__}:{named.__qualname__}", agent, environment)
    else:
        raise ScrubgymError(f"An agent cannot be a {type(agent).__name__}.")
    if actions == "default" and sandbox is None:
        return external
    check_sandbox(sandbox)
    return replace(
        external,
        # One model may be on a leaderboard twice, with each set of actions.
        name=f"{external.name}-code" if actions == "code" else external.name,
        settings=external.settings | {"actions": actions, "sandbox": _described(sandbox)},
        actions=actions,
    )


def check_sandbox_is_used(agent: AnyAgent, actions: ActionSet, envs: Iterable[str]) -> None:
    """Refuse a sandbox that would hold nothing, lest it be thought to hold a user's function."""
    by_code = (not family_of(env).has_environment for env in envs)
    if not (isinstance(agent, Command) or actions == "code" or any(by_code)):
        raise ScrubgymError("--sandbox is only for --actions code and --agent-command.")


def _command(command: Command, sandbox: Sandbox | str | None) -> ExternalAgent:
    # Only a checksum is stored, since a command may contain a key.
    settings: dict[str, Any] = {
        "command": checksum(command.line.encode(errors="replace")),
        "timeout": command.timeout,
    }
    if sandbox is None or (chosen := as_sandbox(sandbox)).kind == "none":
        return ExternalAgent(None, settings, partial(play_program, command))
    check_sandbox(chosen)
    settings["sandbox"] = _described(chosen)
    return ExternalAgent(None, settings, partial(play_sandboxed, command, chosen))


def _described(sandbox: Sandbox | str | None) -> dict[str, Any]:
    chosen = as_sandbox(sandbox)
    return {"kind": chosen.kind, "network": chosen.network, "limits": asdict(chosen.limits)}


def _model(llm: LLM, environment: _EnvironmentFor) -> ExternalAgent:
    from scrubgym.agents.llm.conversation import play_model  # The client library loads here.
    from scrubgym.agents.llm.endpoint import Endpoint

    endpoint = Endpoint(llm)

    def play(task: Task, stop: Event) -> Attempt:
        return play_model(endpoint, environment(task), task, stop)

    return ExternalAgent(llm.model, behaviour(llm), play, _EPISODES_OF_A_MODEL)


def _function(name: str, function: Function, environment: _EnvironmentFor) -> ExternalAgent:
    def play(task: Task, stop: Event) -> Attempt:
        return play_function(function, environment(task), task, stop)

    return ExternalAgent(name, {"function": name}, play)
