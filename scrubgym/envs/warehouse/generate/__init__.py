"""Draws warehouse tasks."""

from scrubgym.envs.warehouse.catalogue import incident_kinds as corruptions
from scrubgym.envs.warehouse.generate.task import corrupt, draw_seed, seed_problems

__all__ = ["corrupt", "corruptions", "draw_seed", "seed_problems"]
