"""A model plays seeded episodes one after another, here or on a server, with no corpus."""

import os
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from threading import Event
from typing import Any

from scrubgym.agents.llm.conversation import Seen, converse
from scrubgym.agents.llm.endpoint import Endpoint
from scrubgym.agents.llm.remote import Remote
from scrubgym.agents.llm.settings import LLM, completed
from scrubgym.core.families import default_family
from scrubgym.core.transcripts import Turn
from scrubgym.errors import ScrubgymError
from scrubgym.generation.family import family_of
from scrubgym.generation.make import built_in_tasks, make
from scrubgym.generation.sources import find
from scrubgym.recipes.recipe import load_recipe


class _Local:
    def __init__(self, env: str) -> None:
        self._name, self._env = env, make(env=env)

    def tasks(self) -> list[str]:
        return list(load_recipe(self._name).task_names())

    def reset(self, task: str, seed: int) -> Seen:
        return Seen.of(self._env.reset(seed, task_id=task))

    def step(self, action: dict[str, Any]) -> Seen:
        return Seen.of(self._env.step(action))


@dataclass(frozen=True)
class Inference:
    endpoint: Endpoint
    env: str
    tasks: Sequence[str]
    arena: _Local | Remote

    @classmethod
    def of(
        cls, llm: LLM, env_url: str | None, env: str | None, tasks: Sequence[str]
    ) -> "Inference":
        endpoint = Endpoint(completed(llm))
        arena: _Local | Remote
        if env_url:
            arena = Remote(env_url, os.environ.get("SCRUBGYM_TOKEN", "").strip())
            if env not in (None, served := arena.env()):
                raise ScrubgymError(f"{env_url} serves {served}. Add /{env} to it for {env}.")
        else:
            specs = [entry.spec for entry in built_in_tasks().entries]
            envs = list(dict.fromkeys([*filter(None, [env]), *(find(t, specs).env for t in tasks)]))
            if len(envs) > 1:
                raise ScrubgymError(f"One run plays one environment, not {' and '.join(envs)}.")
            arena = _Local(served := envs[0] if envs else default_family())
        return cls(endpoint, served, tasks or arena.tasks(), arena)

    def episode(self, task: str, seed: int) -> Iterator[tuple[Turn, Seen]]:
        """Raises Unreachable or Refused, after the turns that were played."""
        action_type, first = (
            family_of(self.env).environment.action_type,
            self.arena.reset(task, seed),
        )
        return converse(self.endpoint, action_type, first, self.arena.step, Event())
