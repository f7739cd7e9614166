"""Grades corrected tables, or the tables that a program writes."""

from scrubgym.envs.warehouse.grade.alignment import align
from scrubgym.envs.warehouse.grade.plain import plain_suite
from scrubgym.envs.warehouse.grade.weights import score

__all__ = ["align", "plain_suite", "score"]
