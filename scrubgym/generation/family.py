"""What a family of tasks supplies. All that comes after this layer works through it."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from importlib import import_module
from typing import Any

from scrubgym.core.agent import Agent, Policy
from scrubgym.core.bundle import Bundle, Private, Seed, Task
from scrubgym.core.environment import Environment
from scrubgym.core.rubric import JsonRubric
from scrubgym.core.streams import Stream
from scrubgym.corruptions.registry import Corruption
from scrubgym.errors import ScrubgymError, UnreadableError, suggest
from scrubgym.expectations.alignment import Alignment
from scrubgym.expectations.score import Tally, tally
from scrubgym.generation.plan import TaskPlan

# Imported on first use, so that one family's libraries cost the others nothing.
_MODULES = {
    "tabular": "scrubgym.envs.tabular.generate.task",
    "sqlite": "scrubgym.envs.sqlite.generate.task",
    "json": "scrubgym.envs.json_repair.generate.task",
}
ENVS = tuple(_MODULES)


class Redraw(Exception):
    """This draw of the damage gives no fair task. `blamed` names the corruptions at fault."""

    def __init__(self, reason: str, blamed: Sequence[str] = ()) -> None:
        super().__init__(reason)
        self.blamed = tuple(blamed)


@dataclass(frozen=True)
class Family:
    environment: type[Environment[Any, Any]]
    corruptions: Callable[[], Mapping[str, type[Corruption]]]
    draw_seed: Callable[[TaskPlan], Seed]
    seed_problems: Callable[[Seed], list[str]]
    """The rules that a seed breaks, in words."""
    corrupt: Callable[[TaskPlan, Seed, Stream], Bundle]
    """One draw of the damage, not yet certified. May raise Redraw."""
    align: Callable[[Task, Private, bytes], Alignment]
    """Raises UnreadableError for an output that is not of the family's form."""
    answer_name: str
    """The file of the private half that is a perfect output."""
    reference: Policy
    agents: Sequence[Agent]
    rubric: Callable[[Alignment | None], JsonRubric | None] = lambda _: None
    """Marks to report beside the score. It is given None for an output that cannot be read."""

    def agent(self, name: str) -> Agent | None:
        return next((agent for agent in self.agents if agent.name == name), None)

    def attempt(self, agent: Agent, task: Task, private: Private) -> Tally | None:
        """The agent's output, counted as the environments count. None if nothing readable came."""
        output = agent.solve(task)
        try:
            return None if output is None else tally(self.align(task, private, output))
        except UnreadableError:
            return None


def family_of(env: str) -> Family:
    if env not in _MODULES:
        raise ScrubgymError(f"There is no environment {env!r}. {suggest(env, _MODULES)}")
    family: Family = import_module(_MODULES[env]).FAMILY
    return family
