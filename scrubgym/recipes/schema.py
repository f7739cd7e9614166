"""The recipe's JSON Schema, for editors. `make schema` writes it to `recipe.schema.json`."""

import json
from functools import reduce
from operator import or_
from typing import Annotated

from pydantic import Field, create_model

from scrubgym.core.families import installed_families
from scrubgym.corruptions.tables.base import table_corruptions
from scrubgym.recipes.recipe import RecipeFile
from scrubgym.tables.rules.registry import rule_kinds


def recipe_schema() -> str:
    specs = reduce(or_, (family.spec for family in installed_families().values()))
    entry = Annotated[specs, Field(discriminator="env")]  # type: ignore[valid-type]
    with_every_spec = create_model(
        "RecipeFile", __base__=RecipeFile, __doc__=RecipeFile.__doc__, tasks=(tuple[entry, ...], ())
    )
    schema = with_every_spec.model_json_schema()
    kinds = table_corruptions()
    corruption = schema["$defs"]["CorruptionSpec"]
    # The kinds are examples and not an enum, since other packages can add more.
    corruption["properties"]["kind"]["examples"] = list(kinds)
    for kind in kinds.values():
        corruption["properties"] |= kind.model_json_schema()["properties"]
    rule = schema["$defs"]["RuleSpec"]
    rule["properties"]["rule"]["examples"] = list(rule_kinds())
    # Kinds give different meanings to one key, so each kind's keys apply under its own name.
    rule["allOf"] = [
        {
            "if": {"properties": {"rule": {"const": name}}},
            "then": {"properties": kind.declaration.model_json_schema()["properties"]},
        }
        for name, kind in rule_kinds().items()
    ]
    header = {"$schema": "https://json-schema.org/draft/2020-12/schema", "title": "scrubgym recipe"}
    return json.dumps(header | schema | header, indent=2, ensure_ascii=False) + "\n"


if __name__ == "__main__":
    print(recipe_schema(), end="")
