"""What an agent is, and how one that acts in an environment is played."""

import os
import re
from collections.abc import Callable, Generator, Mapping
from dataclasses import dataclass, field
from typing import Any, Literal

from pydantic import BaseModel

from scrubgym.core.bundle import Bundle, Difficulty, Task
from scrubgym.core.environment import Environment, Observation
from scrubgym.core.ledger import Repair
from scrubgym.core.transcripts import EpisodeRecord
from scrubgym.errors import ScrubgymError

Policy = Callable[[Task], Generator[Any, Any, None]]
"""Given the public half, yields actions and is sent the observation that follows each."""

Role = Literal["reference", "baseline", "sweep", "lazy"]

_SECRET = re.compile("KEY|TOKEN|SECRET|PASSWORD", re.IGNORECASE)
_MIN_SECRET_LENGTH = 8


class Unreachable(ScrubgymError):
    """The agent could not be asked. The episode is errored, and others may still succeed."""


class Refused(ScrubgymError):
    """No episode can be played until the user mends something, so the run stops."""


@dataclass(frozen=True)
class Agent:
    name: str
    role: Role
    description: str
    solve: Callable[[Task], bytes | None]
    """From the public half to the output's file; None hands in nothing."""
    move: Repair | None = None
    """A lazy policy's one move. In an author's own mix, it may be just what the brief asks for."""
    max_scores: Mapping[Difficulty, float] = field(default_factory=dict, hash=False)
    """The most that it may earn on tasks whose mix was drawn, by difficulty."""


@dataclass(frozen=True)
class PolicyRun:
    output: bytes
    actions: tuple[BaseModel, ...]
    observations: tuple[Observation, ...]
    """The one from `reset`, then one for each action."""
    finished: bool
    """The policy came to its end within the step budget."""

    @property
    def working_steps(self) -> int:
        return sum(getattr(action, "action_type", None) != "inspect" for action in self.actions)


@dataclass(frozen=True)
class Attempt:
    """One episode of an agent that is not built in."""

    output: bytes | None
    record: EpisodeRecord


def public_episode(environment: type[Environment[Any, Any]], task: Task) -> Environment[Any, Any]:
    """A sealed environment that does not even hold the private half."""
    return environment(lambda _: Bundle(task, None), sealed=True)


def play(environment: type[Environment[Any, Any]], policy: Policy, task: Task) -> PolicyRun:
    env = public_episode(environment, task)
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
    """The two lazy policies of every family."""
    return (
        Agent("unchanged", "lazy", "Hands the input back.", lambda task: task.files[input_name]),
        Agent("nothing", "lazy", "Hands in nothing.", lambda task: None),
    )


def without_keys(text: str) -> str:
    """What someone's agent printed, less the values of variables that are named like secrets."""
    for name, value in sorted(os.environ.items(), key=lambda item: -len(item[1])):
        if _SECRET.search(name) and len(value.strip()) >= _MIN_SECRET_LENGTH:
            text = text.replace(value.strip(), "[key]")
    return text.encode(errors="backslashreplace").decode()
