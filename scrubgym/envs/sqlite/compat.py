"""The in-process interface of SQLite Rescue, for programs that were written against it."""

from collections.abc import Mapping
from typing import Any, NamedTuple

from pydantic import BaseModel

from scrubgym.envs.sqlite.env.actions import SqlAction as RescueAction
from scrubgym.envs.sqlite.env.observation import SqlObservation
from scrubgym.generation.make import make

__all__ = ["DatabaseRescueEnv", "RescueAction"]


class RescueState(NamedTuple):
    task_name: str
    steps_taken: int


class DatabaseRescueEnv:
    """The built-in SQLite tasks. `options` are those of `scrubgym.make`, such as `corpus`."""

    def __init__(self, **options: Any) -> None:
        self._env = make(env="sqlite", **options)

    def reset(self, task_name: str, seed: int | None = None) -> SqlObservation:
        """Start an episode on a new task of this name."""
        observation: SqlObservation = self._env.reset(seed, task_name=task_name)
        return observation

    def step(
        self, action: BaseModel | Mapping[str, Any]
    ) -> tuple[SqlObservation, float, bool, dict[str, Any]]:
        """Return the observation, the reward, whether the episode is done, and an empty dict.

        The action may be of the program's own class, with the fields `query` and `submit`.
        """
        observation: SqlObservation = self._env.step(dict(action))
        return observation, observation.reward, observation.done, {}

    def state(self) -> RescueState:
        """Return the task's name and the number of steps so far."""
        state = self._env.state
        return RescueState(state.task_name, state.step_count)
