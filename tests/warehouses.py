"""Draws warehouse tasks for tests, and edits their files as an agent would."""

import io
import tempfile
import zipfile
from functools import cache
from pathlib import Path

import pandas as pd

from scrubgym.generation.certification import draw_task
from scrubgym.generation.family import family_of
from scrubgym.generation.plan import TaskPlan
from scrubgym.recipes.recipe import load_recipe

FAMILY = family_of("warehouse")


def plan_of(keys, seed=0):
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "recipe.yaml")
        path.write_text(f"recipe: 1\nname: test\ntasks: [{{name: t, env: warehouse, {keys}}}]\n")
        recipe = load_recipe(path)
    return TaskPlan.of(recipe, recipe.entries[0], 0, "train", seed)


@cache
def drawn(keys, seed=0):
    return draw_task(plan_of(keys, seed))


def frame_of(data):
    return pd.read_csv(io.BytesIO(data), keep_default_na=False)


def tables_in(archive):
    with zipfile.ZipFile(io.BytesIO(archive)) as opened:
        return {name: frame_of(opened.read(name)) for name in opened.namelist()}


def archive_of(tables):
    archive = io.BytesIO()
    with zipfile.ZipFile(archive, "w", zipfile.ZIP_DEFLATED) as opened:
        for name, table in tables.items():
            opened.writestr(name, table if isinstance(table, bytes) else table.to_csv(index=False))
    return archive.getvalue()


def count(bundle, tables):
    return FAMILY.count(bundle.task, bundle.private, archive_of(tables))
