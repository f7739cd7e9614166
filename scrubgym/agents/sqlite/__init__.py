"""Agents for databases."""

from scrubgym.agents.base import Agent, idle_agents, play
from scrubgym.agents.sqlite.heuristic import heuristic
from scrubgym.agents.sqlite.lazy import LAZY_AGENTS
from scrubgym.agents.sqlite.reference import reference
from scrubgym.envs.sqlite.env import SqliteEnv
from scrubgym.model.sqlite.task import INPUT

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
