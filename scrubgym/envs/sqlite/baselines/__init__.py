"""Agents for databases."""

from scrubgym.core.agent import Agent, idle_agents, play
from scrubgym.envs.sqlite.baselines.heuristic import heuristic
from scrubgym.envs.sqlite.baselines.lazy import LAZY_AGENTS
from scrubgym.envs.sqlite.env.environment import SqliteEnv
from scrubgym.envs.sqlite.solver import reference
from scrubgym.envs.sqlite.task import INPUT

AGENTS = (
    Agent(
        "reference",
        "reference",
        "Solves every task from its public half, in SQL.",
        lambda task: play(SqliteEnv, reference, task).output,
    ),
    Agent(
        "heuristic",
        "baseline",
        "The SQL that one would write before looking at the data.",
        lambda task: play(SqliteEnv, heuristic, task).output,
    ),
    *idle_agents(INPUT),
    *LAZY_AGENTS,
)
