"""Draws JSON repair tasks."""

from scrubgym.corruptions.documents.base import json_corruptions as corruptions
from scrubgym.envs.json_repair.generate.task import corrupt, draw_seed, seed_problems

__all__ = ["corrupt", "corruptions", "draw_seed", "seed_problems"]
