"""Collects what is built in or plugged in, for `scrubgym list`."""

from scrubgym.core.families import family_names
from scrubgym.corruptions.kind import Kind
from scrubgym.generation.family import family_of
from scrubgym.generation.make import built_in_tasks
from scrubgym.recipes.domains import domain_names, load_domain
from scrubgym.recipes.recipe import built_in_names, load_recipe

_LLM = "A model behind the OpenAI-compatible endpoint that you name."


def contents() -> dict[str, list[dict[str, str]]]:
    """Return the recipes, tasks, domains, corruptions and agents, each as a list of rows."""
    specs = [entry.spec for entry in built_in_tasks().entries]
    domains = {name: load_domain(name) for name in domain_names()}
    corruptions: dict[type[Kind], list[str]] = {}
    for env in family_names():
        for corruption in family_of(env).corruptions().values():
            corruptions.setdefault(corruption, []).append(env)
    return {
        "recipes": [
            {"name": name, "description": load_recipe(name).description}
            for name in built_in_names()
        ],
        "tasks": [
            {"name": s.name, "env": s.env, "difficulty": s.difficulty, "description": s.description}
            for s in specs
        ],
        "domains": [
            {"name": name, "tables": ", ".join(domain.tables), "locales": ", ".join(domain.locales)}
            for name, domain in domains.items()
        ],
        "corruptions": [
            {
                "name": c.kind,
                "env": ", ".join(envs),
                "description": c.summary(),
                "witness": c.witness,
            }
            for c, envs in corruptions.items()
        ],
        "agents": [
            {"name": agent.name, "env": env, "role": agent.role, "description": agent.description}
            for env in family_names()
            for agent in family_of(env).agents
        ]
        + [{"name": "llm", "env": ", ".join(family_names()), "role": "model", "description": _LLM}],
    }
