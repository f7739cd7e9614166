"""Writes a recipe's tables as plain Great Expectations suites, which run without scrubgym."""

from typing import Any

from scrubgym.errors import ScrubgymError
from scrubgym.expectations.tables.plain import plain_table_suite
from scrubgym.expectations.tables.suite import public_half
from scrubgym.recipes.domains import load_domain
from scrubgym.recipes.recipe import Recipe
from scrubgym.tables.rules import Rules


def suites_of(recipe: Recipe) -> list[dict[str, Any]]:
    """Return a suite for each table of the recipe, and of the built-in domains that it uses."""
    tables: dict[str, Rules] = {}
    for entry in recipe.entries:
        tables |= entry.file.rules
        for domain in getattr(entry.spec, "domains", ()):
            tables |= {f"{domain}.{name}": own for name, own in load_domain(domain).rules.items()}
    if not tables:
        raise ScrubgymError(f"The recipe {recipe.name} has no table to write a suite for.")
    return [
        {"name": name, **plain_table_suite(tuple(public_half(rules)), rules, context={})}
        for name, rules in tables.items()
    ]
