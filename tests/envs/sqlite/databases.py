"""SQLite tasks for tests, and ways to read and edit them with the system's own SQLite."""

import json
import sqlite3
from contextlib import closing
from functools import cache

from scrubgym.envs.sqlite.env.environment import SqliteEnv
from scrubgym.generation.certification import draw_task
from scrubgym.recipes.recipe import load_recipe
from tests.drawing import counted, order_of

EASY, MEDIUM, HARD = NAMES = (
    "easy_data_cleaning",
    "medium_schema_normalization",
    "hard_complex_reconciliation",
)

SHOP = """
recipe: 1
name: shop
tables:
  products:
    rows: 8
    columns:
      sku:   {type: id, pattern: '[A-Z]{2}\\d{4}'}
      price: {type: money, min: 2, max: 90}
  orders:
    rows: 80
    columns:
      id:       {type: id}
      customer: {type: text, fake: name}
      e"mail':  {type: text, fake: email, case: lower, nullable: 0.3}
      sku:      {type: ref, to: products}
      price:    {type: lookup, of: sku, take: price}
      quantity: {type: int, min: 1, max: 9}
      total:    {type: money, product: [quantity, price]}
      select:   {type: choice, values: ["O'Hare", 'Say "hi"', "x'); DROP TABLE orders; --"]}
      placed:   {type: datetime, min: 2022-01-01, max: 2025-11-30}
"""


def shop(**task):
    entry = {"name": "t", "env": "sqlite", "table": "orders", **task}
    return f"{SHOP}tasks:\n  - {json.dumps(entry)}\n"


def alone(**task):
    entry = {"name": "t", "env": "sqlite", **task}
    return f"recipe: 1\nname: mine\ntasks:\n  - {json.dumps(entry)}\n"


@cache
def built_in(name, index=0):
    return draw_task(order_of(load_recipe("sqlite"), index, name))


def goal_of(bundle):
    return json.loads(bundle.task.rules)


def given(bundle):
    return bundle.task.files["input.sqlite"]


def answer(bundle):
    return bundle.private.files["answer.sqlite"]


def started(bundle, max_steps=None, **options):
    env = SqliteEnv(lambda _: bundle, **options)
    env.reset(max_steps=max_steps)
    return env


def connected(database):
    db = sqlite3.connect(":memory:", isolation_level=None)
    db.deserialize(database)
    return closing(db)


def edited(database, script):
    with connected(database) as db:
        db.executescript(script)
        return db.serialize()


def selected(database, query):
    with connected(database) as db:
        return db.execute(query).fetchall()


def wrong_after(bundle, script):
    """How many units are wrong once this is done to the answer."""
    return counted(bundle, edited(answer(bundle), script)).wrong_after
