import runpy

from scrubgym.core.agent import play
from scrubgym.generation.family import family_of
from scrubgym.trainers.task_refs import TaskRef, bundle_for
from tests.generation.test_code_actions import RECIPE, solution_for
from tests.manual import ROOT

SMALL = RECIPE
"""A recipe with a small task of each family, which `code_for` solves."""


def example(name):
    return runpy.run_path(str(ROOT / "examples" / f"{name}.py"))


def bundle_of(row):
    return bundle_for(TaskRef.read({"env": row.get("environment", "").partition("-")[0], **row}))


def solution(row):
    """The reference solver's actions for a row of `resets`, or for a sample's metadata."""
    task = bundle_of(row).task
    family = family_of(task.env)
    played = play(family.environment, family.reference, task)
    return [action.model_dump(exclude_defaults=True) for action in played.actions]


def code_for(task):
    """Python that solves a task of `SMALL` in one step."""
    return solution_for(task)
