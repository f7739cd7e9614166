"""Agents for broken JSON."""

from scrubgym.agents.base import Agent, idle_agents, play
from scrubgym.agents.json_repair.heuristic import heuristic
from scrubgym.agents.json_repair.lazy import LAZY_AGENTS
from scrubgym.agents.json_repair.reference import reference
from scrubgym.envs.json_repair.env import JsonEnv
from scrubgym.model.json_repair.task import INPUT

AGENTS = (
    Agent(
        "reference",
        "reference",
        "Solves every task from its text and its schema.",
        lambda task: play(JsonEnv, reference, task).output,
    ),
    Agent("heuristic", "baseline", "The json-repair package, guided by the schema.", heuristic),
    *idle_agents(INPUT),
    *LAZY_AGENTS,
)
