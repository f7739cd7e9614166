"""What an agent is, and how one that acts in an environment is played."""

from collections.abc import Callable, Generator
from dataclasses import dataclass
from typing import Any, Literal

from pydantic import BaseModel

from scrubgym.envs.base import Environment, Observation
from scrubgym.model.bundle import Bundle, Task
from scrubgym.model.ledger import Repair

Policy = Callable[[Task], Generator[Any, Any, None]]
"""Given the public half, yields actions and is sent the observation that follows each."""

Role = Literal["reference", "baseline", "sweep", "lazy"]


@dataclass(frozen=True)
class Agent:
    name: str
    role: Role
    description: str
    solve: Callable[[Task], bytes | None]
    """From the public half to the output's file; None hands in nothing."""
    move: Repair | None = None
    """A lazy policy's one move. In an author's own mix, it may be just what the brief asks for."""


@dataclass(frozen=True)
class Playthrough:
    output: bytes
    actions: tuple[BaseModel, ...]
    observations: tuple[Observation, ...]
    """The one from `reset`, then one for each action."""
    finished: bool
    """The policy came to its end within the step budget."""

    @property
    def working_steps(self) -> int:
        return sum(getattr(action, "action_type", None) != "inspect" for action in self.actions)


def play(environment: type[Environment[Any, Any]], policy: Policy, task: Task) -> Playthrough:
    """One episode in a sealed environment that does not even hold the private half."""
    env = environment(lambda _: Bundle(task, None), sealed=True)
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
    return Playthrough(env.output(), tuple(actions), tuple(observations), finished)


def idle_agents(input_name: str) -> tuple[Agent, ...]:
    """The two lazy policies of every family."""
    return (
        Agent("unchanged", "lazy", "Hands the input back.", lambda task: task.files[input_name]),
        Agent("nothing", "lazy", "Hands in nothing.", lambda task: None),
    )
