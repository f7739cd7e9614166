"""The reference solver, with one module for each goal."""

from scrubgym.envs.sqlite.solver.policy import reference

__all__ = ["reference"]
