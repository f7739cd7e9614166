"""Running a model on seeded episodes in sequence, locally or on a server, without a corpus."""

import os
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from threading import Event
from typing import Any

from scrubgym.agents.llm.conversation import Seen, converse
from scrubgym.agents.llm.endpoint import Endpoint
from scrubgym.agents.llm.remote import Remote
from scrubgym.agents.llm.settings import LLM, completed
from scrubgym.core.environment import ActionSet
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
    client: _Local | Remote
    actions: ActionSet

    @classmethod
    def of(
        cls, llm: LLM, env_url: str | None, env: str | None, tasks: Sequence[str]
    ) -> "Inference":
        endpoint = Endpoint(completed(llm))
        client: _Local | Remote
        if env_url:
            client = Remote(env_url, os.environ.get("SCRUBGYM_TOKEN", "").strip())
            if env not in (None, served := client.env()):
                raise ScrubgymError(f"{env_url} serves {served}. Add /{env} to it for {env}.")
        else:
            specs = [entry.spec for entry in built_in_tasks().entries]
            envs = list(dict.fromkeys([*filter(None, [env]), *(find(t, specs).env for t in tasks)]))
            if len(envs) > 1:
                raise ScrubgymError(f"One run plays one environment, not {' and '.join(envs)}.")
            client = _Local(served := envs[0] if envs else default_family())
        actions = client.actions() if isinstance(client, Remote) else "default"
        return cls(endpoint, served, tasks or client.tasks(), client, actions)

    def episode(self, task: str, seed: int) -> Iterator[tuple[Turn, Seen]]:
        """Yield the turns of one episode.

        It may raise Unreachable or Refused after some of them.
        """
        action_type = family_of(self.env).environment_for(self.actions).action_type
        first = self.client.reset(task, seed)
        return converse(self.endpoint, action_type, first, self.client.step, Event())
