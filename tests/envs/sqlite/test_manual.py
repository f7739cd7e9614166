"""The family's page is complete, and its examples run."""

import doctest
from typing import get_args

import apsw

from scrubgym.core.environment import Observation
from scrubgym.envs.sqlite.env.actions import SqlAction
from scrubgym.envs.sqlite.env.observation import SqlObservation
from scrubgym.envs.sqlite.goals.terms import BusinessRule
from scrubgym.envs.sqlite.spec import CleaningSpec, NormalizationSpec, ReconciliationSpec
from scrubgym.generation.certification import draw_task
from scrubgym.generation.family import family_of
from scrubgym.recipes.tasks import TaskSpec
from scrubgym.sandbox.sql import limits
from tests.drawing import counted, order_of, recipe_of
from tests.envs.sqlite.databases import answer
from tests.manual import code_blocks, page

PAGE = "docs/sqlite.md"


def test_the_episode_is_what_really_happens():
    (episode,) = code_blocks(PAGE, "pycon")
    examples = doctest.DocTestParser().get_doctest(episode.replace("\n\n", "\n"), {}, PAGE, PAGE, 0)
    failed, attempted = doctest.DocTestRunner(optionflags=doctest.NORMALIZE_WHITESPACE).run(
        examples
    )
    assert (failed, attempted) == (0, episode.count(">>> "))


def test_the_example_recipe_gives_a_task_of_each_goal():
    recipe = recipe_of(code_blocks(PAGE, "yaml")[0])
    bundles = [draw_task(order_of(recipe, name=name)) for name in recipe.task_names()]
    assert [counted(bundle, answer(bundle)).score for bundle in bundles] == [1, 1, 1]


def test_every_key_field_rule_agent_and_limit_is_documented():
    models = (CleaningSpec, NormalizationSpec, ReconciliationSpec, SqlAction, SqlObservation)
    names = {name for model in models for name in model.model_fields}
    names -= {*TaskSpec.model_fields, *Observation.model_fields}
    names |= {*get_args(BusinessRule), *(agent.name for agent in family_of("sqlite").agents)}
    sizes = (limits.MEMORY, limits.DATABASE, limits.VALUE)
    facts = [f"SQLite {apsw.sqlite_lib_version()}", f"| {limits.SECONDS} seconds"]
    facts += [f"| {size >> 20} MB" for size in sizes] + [f"| {limits.RESULT_ROWS:,} rows"]
    assert [f for f in (*(f"`{name}`" for name in names), *facts) if f not in page(PAGE)] == []
