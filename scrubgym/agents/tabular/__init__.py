"""Agents for tables."""

from scrubgym.agents.base import Agent, idle_agents, play
from scrubgym.agents.tabular.lazy import LAZY_AGENTS
from scrubgym.agents.tabular.reference import reference
from scrubgym.agents.tabular.sweep import sweep
from scrubgym.envs.tabular.env import TabularEnv
from scrubgym.model.bundle import Task
from scrubgym.model.tables.task import INPUT


def _heuristic(task: Task) -> bytes:
    from scrubgym.agents.tabular.heuristic import heuristic  # Only this agent needs pandas.

    return heuristic(task)


AGENTS = (
    Agent(
        "reference",
        "reference",
        "Solves every task from its public half, through the environment's actions.",
        lambda task: play(TabularEnv, reference, task).output,
    ),
    Agent("heuristic", "baseline", "A generic cleaner, as one would write it.", _heuristic),
    Agent("sweep", "sweep", "Runs every fitting operation on its defaults.", sweep),
    *idle_agents(INPUT),
    *LAZY_AGENTS,
)
