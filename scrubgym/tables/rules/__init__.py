"""The rules that tie a column to other cells. Each kind is one file in `kinds`."""

from scrubgym.tables.rules.base import Aspect, Rule
from scrubgym.tables.rules.ruleset import Rules

__all__ = ["Aspect", "Rule", "Rules"]
