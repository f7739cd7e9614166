"""The reference solver, with one module for each goal."""

from scrubgym.envs.sqlite.solver.policy import reference
from scrubgym.envs.sqlite.solver.worked import worked_code

__all__ = ["reference", "worked_code"]
