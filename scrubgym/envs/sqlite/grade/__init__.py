"""Aligns a database with the answer, with one module for each goal."""

from scrubgym.envs.sqlite.grade.alignment import align
from scrubgym.envs.sqlite.grade.plain import plain_suite

__all__ = ["align", "plain_suite"]
