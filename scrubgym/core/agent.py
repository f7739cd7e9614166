"""The agent types, and the loop that runs a policy in an environment."""

import os
import re
from collections.abc import Callable, Generator, Mapping
from dataclasses import dataclass, field
from typing import Any, Literal

from pydantic import BaseModel

from scrubgym.core.bundle import Bundle, Difficulty, Task
from scrubgym.core.environment import Environment, Observation, take_unobserved
from scrubgym.core.ledger import Repair
from scrubgym.core.transcripts import EpisodeRecord
from scrubgym.errors import ScrubgymError

Policy = Callable[[Task], Generator[Any, Any, None]]
"""A generator that takes the public half, yields actions, and is sent each next observation."""

Role = Literal["reference", "baseline", "sweep", "lazy"]

_SECRET = re.compile("KEY|TOKEN|SECRET|PASSWORD", re.IGNORECASE)
_MIN_SECRET_LENGTH = 8


class Unreachable(ScrubgymError):
    """The agent could not be reached. This episode is errored, but others may still succeed."""


class Refused(ScrubgymError):
    """No episode can run until the user fixes something, so the whole run stops."""


@dataclass(frozen=True)
class Agent:
    """A built-in agent of a family: a name, a role, and a function that solves a task."""

    name: str
    role: Role
    description: str
    solve: Callable[[Task], bytes | None]
    """Takes the public half and returns the output file's bytes, or None for no output."""
    move: Repair | None = None
    """The one repair that a lazy policy applies everywhere.

    If the recipe's author chose the corruptions, it may be exactly the repair that the brief asks
    for.
    """
    max_scores: Mapping[Difficulty, float] = field(default_factory=dict, hash=False)
    """The highest mean score that it may earn on tasks with a random mix, by difficulty."""


@dataclass(frozen=True)
class PolicyRun:
    output: bytes
    actions: tuple[BaseModel, ...]
    observations: tuple[Observation, ...]
    """The observation from `reset`, followed by one for each action, if they were made."""
    finished: bool
    """Whether the policy ended within the step budget."""

    @property
    def working_steps(self) -> int:
        return sum(getattr(action, "action_type", None) != "inspect" for action in self.actions)


@dataclass(frozen=True)
class Attempt:
    """One episode of an agent that is not built in."""

    output: bytes | None
    record: EpisodeRecord


def public_episode(
    environment: type[Environment[Any, Any]],
    task: Task,
    *,
    hide_breaches: bool = False,
    trusted: bool = False,
) -> Environment[Any, Any]:
    """Return a sealed environment for one task, built without the private half."""
    return environment(
        lambda _: Bundle(task, None), sealed=True, hide_breaches=hide_breaches, trusted=trusted
    )


def play(
    environment: type[Environment[Any, Any]], policy: Policy, task: Task, *, observed: bool = True
) -> PolicyRun:
    """Play one episode with a built-in policy, on the public half alone.

    A policy that reads no observation plays faster if it is not `observed`.
    """
    env = public_episode(environment, task, trusted=True)
    if not observed:
        taken, finished = take_unobserved(env, policy(task))
        return PolicyRun(env.output(), tuple(taken), (), finished)
    actions, observations = [], [env.reset()]
    moves = policy(task)
    try:
        action = next(moves)
        while not observations[-1].done:
            actions.append(action)
            observations.append(env.step(action))
            action = moves.send(observations[-1])
        finished = False
    except StopIteration:
        finished = True
    return PolicyRun(env.output(), tuple(actions), tuple(observations), finished)


def idle_agents(input_name: str) -> tuple[Agent, ...]:
    """Return the two lazy policies that every family has."""
    return (
        Agent("unchanged", "lazy", "Hands the input back.", lambda task: task.files[input_name]),
        Agent("nothing", "lazy", "Hands in nothing.", lambda task: None),
    )


def without_keys(text: str) -> str:
    """Redact from an agent's output the values of environment variables named like secrets."""
    for name, value in sorted(os.environ.items(), key=lambda item: -len(item[1])):
        if _SECRET.search(name) and len(value.strip()) >= _MIN_SECRET_LENGTH:
            text = text.replace(value.strip(), "[key]")
    return text.encode(errors="backslashreplace").decode()
