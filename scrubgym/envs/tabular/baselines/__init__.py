"""Agents for tables."""

from scrubgym.core.agent import Agent, idle_agents, play
from scrubgym.core.bundle import Task
from scrubgym.envs.tabular.baselines.lazy import LAZY_AGENTS
from scrubgym.envs.tabular.baselines.sweep import SWEEP_CAPS, sweep
from scrubgym.envs.tabular.env.environment import TabularEnv
from scrubgym.envs.tabular.solver import OPEN_LOOP, reference
from scrubgym.tables.task import INPUT


def _heuristic(task: Task) -> bytes:
    from scrubgym.envs.tabular.baselines.heuristic import heuristic  # Only this agent needs pandas.

    return heuristic(task)


AGENTS = (
    Agent(
        "reference",
        "reference",
        "Solves every task from its public half, through the environment's actions.",
        lambda task: play(TabularEnv, reference, task, observed=not OPEN_LOOP).output,
    ),
    Agent("heuristic", "baseline", "A generic cleaner, as one would write it.", _heuristic),
    Agent(
        "sweep",
        "sweep",
        "Runs every fitting operation on its defaults.",
        sweep,
        max_scores=SWEEP_CAPS,
    ),
    *idle_agents(INPUT),
    *LAZY_AGENTS,
)
