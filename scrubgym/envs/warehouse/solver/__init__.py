"""The reference solver. It knows every kind of incident, and sees only the public files."""

from scrubgym.envs.warehouse.solver.worked import worked_code

__all__ = ["worked_code"]
