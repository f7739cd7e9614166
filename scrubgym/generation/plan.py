"""The plan of a task, which holds all that determines it before anything is drawn."""

from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass, replace
from itertools import islice

from scrubgym.core.bundle import Expectation, Files, Task, TaskHeader
from scrubgym.core.streams import Stream
from scrubgym.corruptions.registry import plugged_in_kinds
from scrubgym.errors import ScrubgymError
from scrubgym.generation.demands import demands
from scrubgym.recipes.recipe import Recipe, TaskEntry
from scrubgym.seeds.sources import Portion


@dataclass(frozen=True)
class TaskPlan:
    """Everything that determines one task: its recipe entry, index, split and random seed."""

    entry: TaskEntry
    index: int
    split: str
    portion: Portion
    random_seed: int
    held_out: frozenset[str] = frozenset()
    """The corruptions that are kept for other splits."""
    plugins: frozenset[str] = frozenset()
    spare: bool = False
    """Whether this draws the task anew, under the same id, since its first seed took no faults."""

    @classmethod
    def of(
        cls, recipe: Recipe, entry: TaskEntry, index: int, split: str, random_seed: int
    ) -> "TaskPlan":
        """Plan the task at `index` of a recipe entry, leaving out what other splits hold out."""
        fixed = entry.spec.random_seed
        portion = Portion.of(recipe.splits, split)
        others = [held for name, held in recipe.hold_out.items() if name != split]
        return cls(
            _without_domains(entry, {name for held in others for name in held.domains}, split),
            index,
            split,
            portion,
            random_seed if fixed is None else fixed,
            held_out=frozenset(kind for held in others for kind in held.kinds),
            plugins=frozenset(recipe.plugins),
        )

    def may_draw(self, kind: str) -> bool:
        """Whether a drawn mix may use this kind.

        A plugin's corruptions are drawn only if the recipe asks, so installing one changes no task.
        """
        asked_for = kind in self.plugins or kind not in plugged_in_kinds()
        return asked_for and kind not in self.held_out

    def stream(self, *path: str | int) -> Stream:
        """Return the random stream named by `path` for this task alone."""
        own = ("spare", *path) if self.spare else path
        return Stream.of(self.random_seed, self.entry.spec.name, self.index, *own)

    @property
    def task_header(self) -> TaskHeader:
        """The task's id, family, name, difficulty, split and level."""
        spec = self.entry.spec
        task_id = f"{spec.name}-{Stream.of(self.random_seed, spec.name, self.index).token('id')}"
        return TaskHeader(
            task_id, spec.env, spec.name, spec.difficulty, self.split, level=spec.level
        )

    def task(self, brief: str, rules: str, files: Files, *, certified: bool = True) -> Task:
        """Build the public half, with this plan's header and step budget.

        The recipe's own expectations are stated at the end of the brief.
        """
        return Task(
            **vars(self.task_header),
            brief=brief + demands(self.own_expectations(())),
            rules=rules,
            files=files,
            max_steps=self.entry.spec.step_budget,
            certified=certified,
        )

    def own_expectations(self, number_columns: Collection[str]) -> tuple[Expectation, ...]:
        """Return the expectations that the recipe's author added."""
        return tuple(
            spec.expectation(on_text=spec.kwargs.get("column") not in number_columns)
            for spec in self.entry.spec.expectations
        )


def _without_domains(entry: TaskEntry, held_out: Collection[str], split: str) -> TaskEntry:
    domains: tuple[str, ...] = getattr(entry.spec, "domains", ())
    left = tuple(name for name in domains if name not in held_out)
    if left == domains:
        return entry
    if not left:
        raise ScrubgymError(f"`hold_out` leaves {entry.spec.name} no domain for the split {split}.")
    return replace(entry, spec=entry.spec.changed(domains=left))


def split_sequence(splits: Mapping[str, float], count: int) -> list[str]:
    """Return each task's split, by index. A shorter sequence is a prefix of a longer one."""

    def sequence() -> Iterator[str]:
        given = dict.fromkeys(splits, 0)
        while True:
            furthest_behind = min(splits, key=lambda name: (given[name] + 0.5) / splits[name])
            given[furthest_behind] += 1
            yield furthest_behind

    return list(islice(sequence(), count))
