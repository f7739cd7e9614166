"""Draws SQLite tasks."""

from scrubgym.corruptions.tables.base import table_corruptions as corruptions
from scrubgym.envs.sqlite.generate.task import corrupt, draw_seed, seed_problems

__all__ = ["corrupt", "corruptions", "draw_seed", "seed_problems"]
