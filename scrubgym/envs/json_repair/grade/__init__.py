"""Aligns a repaired document with the answer."""

from scrubgym.envs.json_repair.grade.alignment import align
from scrubgym.envs.json_repair.grade.suite import plain_suite
from scrubgym.envs.json_repair.grade.suite import rubric_of as rubric

__all__ = ["align", "plain_suite", "rubric"]
