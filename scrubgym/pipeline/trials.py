"""Trying a drafted task before it is written into a recipe."""

from pydantic import ValidationError

from scrubgym.drafting.text import SpecKeys
from scrubgym.envs.tabular.generate.sweep_limit import SWEEP_CAPS, swept
from scrubgym.errors import ScrubgymError, explain
from scrubgym.generation.certification import MAX_DRAWS, certify
from scrubgym.generation.family import family_of
from scrubgym.generation.plan import TaskPlan
from scrubgym.recipes.recipe import RecipeFile, TaskEntry
from scrubgym.recipes.table_tasks import TabularSpec
from scrubgym.seeds.sources import Portion

_TRIES = 2


def refusal(recipe: SpecKeys) -> str | None:
    """Why the recipe's one task would fail a build, or None if it is certified with ease."""
    try:
        file = RecipeFile.model_validate(recipe)
    except ValidationError as error:
        return explain(error, RecipeFile.model_fields)
    (spec,) = file.tasks
    family, redraws = family_of(spec.env), 0
    is_drawn = isinstance(spec, TabularSpec) and not (spec.own_mix or TaskEntry(spec, file).is_pair)
    cap = SWEEP_CAPS.get(spec.difficulty) if is_drawn else None
    orders = [
        TaskPlan(TaskEntry(spec, file), index, split, Portion.of(file.splits, split), random_seed=0)
        for index, split in enumerate(list(file.splits) * (1 if spec.count == 1 else _TRIES))
    ]
    try:
        for order in reversed(orders):  # The smallest split is last, and the likeliest to fail.
            certified = certify(order, family.draw_seed(order))
            redraws += len(certified.redraws)
            if cap and swept(certified.bundle).score > cap:
                return "Running every operation on its defaults would earn too much."
    except ScrubgymError as error:
        return str(error).partition("draws. In the last, ")[2].capitalize() or str(error)
    if redraws > len(orders) * MAX_DRAWS / 5:
        return "Few draws of its faults give a fair task, so a build might fail."
    return None
