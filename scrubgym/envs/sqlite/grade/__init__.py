"""Aligns a database with the answer, with one module for each goal."""

from scrubgym.envs.sqlite.grade.alignment import align

__all__ = ["align"]
