"""Agents for broken JSON."""

from scrubgym.core.agent import Agent, idle_agents, play
from scrubgym.envs.json_repair.baselines.heuristic import heuristic
from scrubgym.envs.json_repair.baselines.lazy import LAZY_AGENTS
from scrubgym.envs.json_repair.env.environment import JsonEnv
from scrubgym.envs.json_repair.solver import reference
from scrubgym.envs.json_repair.task import INPUT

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
