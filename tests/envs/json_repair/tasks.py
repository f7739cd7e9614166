"""JSON tasks for tests, and ways to read them that share no code with the product."""

import json
from decimal import Decimal
from functools import cache

from scrubgym.documents.schemas import Schema
from scrubgym.expectations.score import tally
from scrubgym.generation.certification import certify, draw_task
from scrubgym.generation.family import family_of
from scrubgym.recipes.recipe import load_recipe
from tests.drawing import order_of, recipe_of

JSON = family_of("json")
EASY, MEDIUM, HARD = NAMES = ("easy_syntax_fix", "medium_type_repair", "hard_nested_reconstruction")

TEXT, WHOLE, FLAG = ({"type": name} for name in ("string", "integer", "boolean"))


def closed(**members):
    """The schema of an object with just these members."""
    return {
        "type": "object",
        "properties": members,
        "required": list(members),
        "additionalProperties": False,
    }


def list_of(item):
    return {"type": "array", "items": item}


def schema(value):
    return Schema(json.dumps(value).encode())


def exact(text):
    return json.loads(text, parse_float=Decimal)


def same(left, right):
    """Equality in which `true` is not `1`."""
    return json.dumps(left, sort_keys=True, default=float) == json.dumps(
        right, sort_keys=True, default=float
    )


def recipe_text(**task):
    return json.dumps({"recipe": 1, "name": "t", "tasks": [{"name": "t", "env": "json", **task}]})


@cache
def certified(recipe, index=0, name=None):
    """`recipe` is a built-in name, or a recipe's text."""
    order = order_of(recipe_of(recipe) if "{" in recipe else load_recipe(recipe), index, name)
    return certify(order, JSON.draw_seed(order))


def write_files(folder, **files):
    """Each as `<name>.json`; text is written as it is."""
    for name, content in files.items():
        text = content if isinstance(content, str) else json.dumps(content)
        (folder / f"{name}.json").write_text(text, "utf-8")
    return [folder / f"{name}.json" for name in files]


def fixed_task(folder, broken, answer, target):
    paths = write_files(folder, broken=broken, answer=answer, target=target)
    broken, answer, target = map(str, paths)
    text = recipe_text(broken_json=broken, examples=[answer], target_schema=target)
    return draw_task(order_of(recipe_of(text)))


def counted(bundle, output):
    text = output if isinstance(output, str) else json.dumps(output)
    return tally(JSON.align(bundle.task, bundle.private, text.encode()))
