"""Draws table tasks."""

from scrubgym.corruptions.tables.base import table_corruptions as corruptions
from scrubgym.envs.tabular.generate.shortcuts import shortcut_scores
from scrubgym.envs.tabular.generate.task import corrupt, draw_seed, seed_problems

__all__ = ["corrupt", "corruptions", "draw_seed", "seed_problems", "shortcut_scores"]
