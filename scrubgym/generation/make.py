"""`scrubgym.make`."""

from collections.abc import Collection, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

from scrubgym.core.bundle import Task
from scrubgym.core.curriculum import Curriculum
from scrubgym.core.environment import ActionSet, Environment, RewardKind
from scrubgym.core.families import family_names
from scrubgym.errors import ScrubgymError, suggest
from scrubgym.generation.family import family_of
from scrubgym.generation.sources import (
    CorpusSource,
    EveryTask,
    Named,
    NamedSource,
    RecipeSource,
    find,
)
from scrubgym.recipes.recipe import Recipe, built_in_names, load_recipe

if TYPE_CHECKING:
    from scrubgym.sandbox.code import Sandbox


def make(
    task: str | None = None,
    *,
    env: str | None = None,
    recipe: str | Path | None = None,
    corpus: str | Path | None = None,
    split: str | None = None,
    sealed: bool = False,
    reward: RewardKind = "progress",
    hide_breaches: bool = False,
    actions: ActionSet = "default",
    sandbox: "Sandbox | str | None" = None,
    curriculum: Curriculum | None = None,
    draw_ahead: int = 0,
) -> Environment[Any, Any]:
    """An environment on the built-in tasks, a recipe's, or a corpus's.

    `task` is what `reset` gives when it names none. It also settles the family, as `env` does.
    `sealed` withholds every figure that depends on the answer until the episode ends.
    `reward="rubric"` pays the plain rubric total, which can be gamed. `reward="signed"` pays the
    score at the end, and goes below 0 for an output that is worse than the input.
    With `actions="code"` the agent writes Python and shell, which run in `sandbox`.
    `hide_breaches` leaves out the counts of broken rules, which show where a table's faults are.
    A `curriculum` chooses each task's level from the episodes so far.
    `draw_ahead` is how many of the next tasks a background process keeps drawn, for a loop whose
    seeds come in order or that gives none. It changes no task.
    """
    if recipe is not None and corpus is not None:
        raise ScrubgymError("Give `recipe` or `corpus`, not both.")
    if curriculum is not None and corpus is not None:
        raise ScrubgymError("A corpus's tasks are made already, so a curriculum needs a `recipe`.")
    if not isinstance(draw_ahead, int) or draw_ahead < 0:
        raise ScrubgymError(f"`draw_ahead` must be a whole number from 0, not {draw_ahead!r}.")
    if draw_ahead and corpus is not None:
        raise ScrubgymError("A corpus's tasks are made already, so `draw_ahead` cannot apply.")
    if task in family_names() and env is None:
        task, env = None, task
    source: NamedSource
    if corpus is not None:
        # This import is deferred, because drawing tasks does not need Parquet.
        from scrubgym.corpus.corpus import Corpus

        opened = Corpus.open(corpus)
        check_split(split, {shard.split: None for shard in opened.manifest.shards})
        if sandbox is not None and not isinstance(sandbox, str):
            sandbox.check_hides(opened.path)
        env = _env_of(task, env, opened.manifest.tasks)
        source = CorpusSource(opened, env, task, split)
    else:
        loaded = built_in_tasks() if recipe is None else load_recipe(recipe)
        check_split(split, loaded.splits)
        env = _env_of(task, env, [entry.spec for entry in loaded.entries])
        source = RecipeSource(loaded, env, task, split, curriculum)
    environment = family_of(env).environment_for(actions, sandbox)
    if actions == "code":
        from scrubgym.sandbox.code import check_sandbox

        check_sandbox(sandbox)
    in_order = environment.plays_every_task and task is None
    if draw_ahead:
        # This import is deferred, because it loads loky.
        from scrubgym.generation.ahead import DrawAhead, closing

        assert isinstance(source, RecipeSource)
        source = DrawAhead(source, draw_ahead, environment.prepare)
        environment = closing(environment)
    return environment(
        EveryTask(source) if in_order else source,
        sealed=sealed,
        reward=reward,
        hide_breaches=hide_breaches,
        on_task_end=partial(_record, curriculum) if curriculum else None,
    )


def _record(curriculum: Curriculum, task: Task, score: float) -> None:
    curriculum.record(task.name, task.level, score)


def built_in_tasks() -> Recipe:
    """The tasks of each family's own built-in recipe, which has its name, and the fixed demo."""
    names = [*(name for name in family_names() if name in built_in_names()), "employee-demo"]
    entries = tuple(entry for name in names for entry in load_recipe(name).entries)
    return replace(load_recipe("starter"), entries=entries)


def _env_of(task: str | None, env: str | None, tasks: Sequence[Named]) -> str:
    if env is not None:
        family_of(env)
        tasks = [candidate for candidate in tasks if candidate.env == env]
        if not tasks:
            raise ScrubgymError(f"There is no {env} task here.")
    return (find(task, tasks) if task else tasks[0]).env


def check_split(split: str | None, splits: Collection[str]) -> None:
    if split is not None and split not in splits:
        raise ScrubgymError(f"There is no split {split!r}. {suggest(split, splits)}")
