"""What a family of tasks supplies. The layers above this one work only through it."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import TYPE_CHECKING, Any, cast, get_args

from scrubgym.core.agent import Agent, Policy
from scrubgym.core.bundle import Bundle, Private, Seed, Task
from scrubgym.core.environment import ActionSet, Environment
from scrubgym.core.families import FamilyInfo, family_info
from scrubgym.core.results import Fixed
from scrubgym.core.rubric import JsonRubric
from scrubgym.core.streams import Stream
from scrubgym.core.views import FamilyView
from scrubgym.errors import ScrubgymError, UnreadableError, suggest
from scrubgym.expectations.alignment import Alignment
from scrubgym.expectations.score import Tally, Verdicts, bounded, compared, tally

if TYPE_CHECKING:
    from scrubgym.corruptions.kind import Kind
    from scrubgym.generation.plan import TaskPlan
    from scrubgym.sandbox.code import Sandbox


class Redraw(Exception):
    """This draw of the faults gives no fair task. `blamed` names the corruptions responsible."""

    def __init__(self, reason: str, blamed: Sequence[str] = ()) -> None:
        super().__init__(reason)
        self.blamed = tuple(blamed)


@dataclass(frozen=True)
class Family(FamilyInfo):
    """A family of tasks: one package, with a `FAMILY` in its `__init__` and these seven modules.

    | module | defines | may define |
    | --- | --- | --- |
    | `spec` | `SPEC` | |
    | `generate` | `draw_seed`, `seed_problems`, `corrupt` | `corruptions`, `shortcut_scores` |
    | `env` | | `ENVIRONMENT` |
    | `grade` | `align` | `score`, `rubric` |
    | `solver` | `reference`, if there is an `ENVIRONMENT` | `worked_code`, `OPEN_LOOP` |
    | `baselines` | `AGENTS` | |
    | `view` | `VIEW` | |

    A module is imported when it is first needed, so one family's libraries cost the others nothing.
    """

    def draw_seed(self, plan: "TaskPlan") -> Seed:
        """The clean data of one task."""
        return cast(Seed, self._required("generate", "draw_seed")(plan))

    def seed_problems(self, seed: Seed) -> list[str]:
        """Describes each rule that a seed breaks."""
        return list(self._required("generate", "seed_problems")(seed))

    def corrupt(self, plan: "TaskPlan", seed: Seed, rng: Stream) -> Bundle:
        """One draw of the faults, not yet certified. Raises Redraw if it gives no fair task."""
        return cast(Bundle, self._required("generate", "corrupt")(plan, seed, rng))

    def corruptions(self) -> Mapping[str, type["Kind"]]:
        """The corruptions that `scrubgym list` shows for this family, by kind."""
        listed = self._optional("generate", "corruptions")
        return listed() if listed else {}

    @property
    def has_environment(self) -> bool:
        """Whether the family has actions of its own. Without them, it is played by code."""
        return self._optional("env", "ENVIRONMENT") is not None

    def plays_by_code(self, actions: ActionSet) -> bool:
        """Whether an agent that asks for these actions writes code."""
        check_actions(actions)
        return actions == "code" or not self.has_environment

    @cached_property
    def environment(self) -> type[Environment[Any, Any]]:
        """The default environment's class. Its `action_type` carries the prompt and an example."""
        return self.environment_for()

    def environment_for(
        self, actions: ActionSet = "default", sandbox: "Sandbox | str | None" = None
    ) -> type[Environment[Any, Any]]:
        """The environment's class for these actions. Code, if there is any, runs in `sandbox`."""
        if not self.plays_by_code(actions):
            return cast(type[Environment[Any, Any]], self._required("env", "ENVIRONMENT"))
        from scrubgym.generation.code.environment import CodeEnv
        from scrubgym.sandbox.code import as_sandbox

        return type("CodeEnv", (CodeEnv,), {"family": self, "sandbox": as_sandbox(sandbox)})

    @cached_property
    def reference(self) -> Policy:
        """The policy that solves every task through the environment's actions."""
        return cast(Policy, self._required("solver", "reference"))

    @property
    def is_open_loop(self) -> bool:
        """Whether `reference` reads no observation, so that certifying a task need make none."""
        return bool(self._optional("solver", "OPEN_LOOP"))

    def worked_code(self, task: Task) -> list[str]:
        """The Python of each step of an episode that solves the task. It is empty if unknown."""
        steps = self._optional("solver", "worked_code")
        return list(steps(task)) if steps else []

    @cached_property
    def agents(self) -> Sequence[Agent]:
        """The built-in agents. One of them is called `reference`."""
        return tuple(self._required("baselines", "AGENTS"))

    def agent(self, name: str) -> Agent | None:
        """The built-in agent of this name, if there is one."""
        return next((agent for agent in self.agents if agent.name == name), None)

    @cached_property
    def view(self) -> FamilyView:
        """What the server's page and the report show of a task."""
        return cast(FamilyView, self._required("view", "VIEW"))

    def align(self, task: Task, private: Private, output: bytes) -> Alignment:
        """Match an output with the answer. Raises UnreadableError if it has the wrong form."""
        return cast(Alignment, self._required("grade", "align")(task, private, output))

    def rubric(self, alignment: Alignment | None) -> JsonRubric | None:
        """Marks to report beside the score. `alignment` is None for an unreadable output."""
        rubric = self._optional("grade", "rubric")
        return rubric(alignment) if rubric else None

    def tally(
        self, private: Private, alignment: Alignment, verdicts: Verdicts | None = None
    ) -> Tally:
        """Count an output's units, and score it. Every reported score comes from here.

        A family's own `score(private, alignment, verdicts)` replaces the share of units put right.
        It must give 1 for the answer and 0 for the input, and may be negative.
        """
        verdicts = compared(alignment) if verdicts is None else verdicts
        counted = tally(alignment, verdicts)
        if self._own_score is None:
            return counted
        return replace(counted, progress=float(self._own_score(private, alignment, verdicts)))

    def count(self, task: Task, private: Private, output: bytes) -> Tally:
        """Align an output and tally it. Raises UnreadableError as `align` does."""
        return self.tally(private, self.align(task, private, output))

    def none_fixed(self, task: Task, private: Private) -> dict[str, Fixed]:
        """The units fixed, by corruption, of an output that is missing or cannot be read."""
        answer = self.count(task, private, private.files[self.answer_name])
        return {kind: Fixed(fixed=0, of=n.of) for kind, n in answer.by_kind(private.ledger).items()}

    def signed_score(self, task: Task, private: Private, output: bytes) -> float:
        """The score without its floor: above -1 for any readable output, and -1 for any other."""
        try:
            return bounded(self.count(task, private, output).progress) if output else -1.0
        except UnreadableError:
            return -1.0

    def attempt(self, agent: Agent, task: Task, private: Private) -> Tally | None:
        """The tally of an agent's output, or None if it handed in nothing readable."""
        return self._read(task, private, agent.solve(task))

    def shortcut_scores(self, task: Task, private: Private) -> Iterator[tuple[str, float]]:
        """The name and the score of each lazy policy that has a `move`.

        A family's own `shortcut_scores(task, private)` may find the same scores in a faster way.
        """
        if own := self._optional("generate", "shortcut_scores"):
            yield from own(task, private)
            return
        for agent in filter(lambda agent: agent.move, self.agents):
            output = agent.solve(task)
            # A policy that does not apply hands back a file of the task, which scores 0.
            counted = None if output in task.files.values() else self._read(task, private, output)
            yield agent.name, counted.score if counted else 0.0

    def _read(self, task: Task, private: Private, output: bytes | None) -> Tally | None:
        try:
            return None if output is None else self.count(task, private, output)
        except UnreadableError:
            return None

    @cached_property
    def _own_score(self) -> Callable[[Private, Alignment, Verdicts], float] | None:
        return self._optional("grade", "score")  # type: ignore[no-any-return]


def check_actions(actions: str) -> None:
    if actions not in get_args(ActionSet):
        raise ScrubgymError(
            f"There are no actions {actions!r}. {suggest(actions, get_args(ActionSet))}"
        )


def family_of(env: str) -> Family:
    """The installed family of this name. Raises ScrubgymError if there is none."""
    family = family_info(env)
    assert isinstance(family, Family)
    return family
