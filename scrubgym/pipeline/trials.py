"""Trying a drafted task before it is written into a recipe."""

from pydantic import ValidationError

from scrubgym.core.bundle import Bundle
from scrubgym.drafting.text import SpecKeys
from scrubgym.errors import ScrubgymError, explain
from scrubgym.generation.certification import MAX_DRAWS, UncertifiedError, certify
from scrubgym.generation.family import Family, family_of
from scrubgym.generation.plan import TaskPlan
from scrubgym.recipes.recipe import RecipeFile, TaskEntry
from scrubgym.seeds.sources import Portion

_TRIES = 2


def refusal(recipe: SpecKeys) -> str | None:
    """Return why the recipe's one task would fail a build, or None if it needs few redraws."""
    try:
        file = RecipeFile.model_validate(recipe)
    except ValidationError as error:
        return explain(error, RecipeFile.model_fields)
    (spec,) = file.tasks
    family, redraws = family_of(spec.env), 0
    plans = [
        TaskPlan(TaskEntry(spec, file), index, split, Portion.of(file.splits, split), random_seed=0)
        for index, split in enumerate(list(file.splits) * (1 if spec.count == 1 else _TRIES))
    ]
    try:
        for plan in reversed(plans):  # The smallest split is last, and the likeliest to fail.
            certified = certify(plan, family.draw_seed(plan))
            redraws += len(certified.redraws)
            if _sweep_earns_too_much(family, certified.bundle):
                return "Running every operation on its defaults would earn too much."
    except UncertifiedError as error:
        return error.reason
    except ScrubgymError as error:
        return str(error)
    if redraws > len(plans) * MAX_DRAWS / 5:
        return "Few draws of its faults give a fair task, so a build might fail."
    return None


def _sweep_earns_too_much(family: Family, bundle: Bundle) -> bool:
    task, private = bundle.task, bundle.private
    assert private is not None
    if private.ledger.own_mix or not task.certified:
        return False
    return any(
        (counted := family.attempt(agent, task, private)) and counted.score > cap
        for agent in family.agents
        if agent.role == "sweep" and (cap := agent.max_scores.get(task.difficulty))
    )
