"""Tasks for tests, and ways to read and edit them that share no code with the product."""

import csv
import io
import json
import tempfile
from functools import cache
from pathlib import Path

from scrubgym.envs.tabular.env.environment import TabularEnv
from scrubgym.expectations.score import tally
from scrubgym.generation.certification import draw_task
from scrubgym.generation.family import family_of
from scrubgym.generation.plan import TaskPlan
from scrubgym.recipes.recipe import load_recipe

EASY, MEDIUM, HARD = NAMES = (
    "task_1_basic_cleaning",
    "task_2_advanced_cleaning",
    "task_3_full_pipeline",
)

# A table in which every corruption has a witness.
PEOPLE = r"""
recipe: 1
name: people
locales: [de_DE]
tables:
  people:
    rows: 120
    columns:
      id:      {type: id}
      name:    {type: text, fake: name}
      team:
        {type: choice, values: [Research & Design, Einkäufe, Логистика, Finance], if_lost: mode}
      city:    {type: choice, values: [Lyon, Paris, Windhoek, Oslo]}
      country: {type: lookup, of: city, map: {Lyon: FR, Paris: FR, Windhoek: NA, Oslo: NO}}
      zip:     {type: text, pattern: '0\d{4}'}
      phone:   {type: text, pattern: '\+49 \d{3} \d{7}'}
      height:  {type: int, min: 140, max: 210, unit: cm, distribution: normal, if_lost: median}
      hours:   {type: int, min: 1, max: 40}
      rate:    {type: money, min: 12, max: 400}
      pay:     {type: money, product: [hours, rate]}
      active:  {type: bool}
      joined:  {type: date, min: 2020-01-01, max: 2025-12-31}
      score:   {type: float, min: 0, max: 900, decimals: 1, nullable: 0.1}
"""


@cache
def recipe_of(text):
    with tempfile.TemporaryDirectory() as folder:
        (path := Path(folder) / "recipe.yaml").write_text(text, "utf-8")
        return load_recipe(path)


def people(**task):
    """The text of a recipe with one task on the PEOPLE table."""
    return f"{PEOPLE}tasks:\n  - {json.dumps({'name': 't', **task})}\n"


def order_of(recipe, index=0, name=None):
    entry = next(e for e in recipe.entries if name in (None, e.spec.name))
    return TaskPlan.of(recipe, entry, index, next(iter(recipe.splits)), random_seed=1)


@cache
def drawn(text, index=0):
    return draw_task(order_of(recipe_of(text), index))


@cache
def built_in(name, index=0):
    return draw_task(order_of(load_recipe("tabular"), index, name))


def with_faults(*corruptions, index=0, **task):
    return drawn(people(corruptions=list(corruptions), **task), index)


def env_on(bundle, max_steps=None, **options):
    env = TabularEnv(lambda _: bundle, **options)
    return env, env.reset(max_steps=max_steps)


def rows_of(data):
    return list(csv.DictReader(io.StringIO(data.decode(), newline="")))


def input_of(bundle):
    return rows_of(bundle.task.files["input.csv"])


def answer_of(bundle):
    return rows_of(bundle.private.files["answer.csv"])


def csv_of(rows, header=None):
    out = io.StringIO()
    writer = csv.DictWriter(out, header or list(rows[0]), extrasaction="ignore")
    writer.writeheader()
    writer.writerows(rows)
    return out.getvalue().encode()


def wrong_cells(bundle):
    """(row, column, right value) for each cell of the input that differs from the answer."""
    given = {row["_row"]: row for row in input_of(bundle)}
    return [
        (row["_row"], name, value)
        for row in answer_of(bundle)
        for name, value in row.items()
        if given[row["_row"]][name] != value
    ]


def edited(rows, cells):
    changes = {(row, name): value for row, name, value in cells}
    return [{name: changes.get((row["_row"], name), v) for name, v in row.items()} for row in rows]


def counted(bundle, rows):
    output = rows if isinstance(rows, bytes) else csv_of(rows)
    return tally(family_of(bundle.task.env).align(bundle.task, bundle.private, output))
