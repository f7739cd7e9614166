"""What each level asks of a normalization and of a reconciliation.

A cleaning task has the levels of a table task.
"""

from dataclasses import dataclass
from typing import get_args

from scrubgym.core.streams import Stream
from scrubgym.envs.sqlite.goals.terms import OptionalRule


@dataclass(frozen=True)
class NormalizationMix:
    """How a flat table is misspelt. The defaults are those of a task with no level."""

    respellings: int = 3
    """The most kinds of misspelling, besides whitespace."""
    rate: float = 0.2
    whitespace: bool = True
    """Whether stray whitespace, which `trim` repairs, makes up a part of the faults."""
    two_parents: bool = False


NORMALIZATION_LEVELS = (
    NormalizationMix(respellings=0, rate=0.05),
    NormalizationMix(respellings=1, rate=0.1),
    NormalizationMix(respellings=2),
    NormalizationMix(whitespace=False),
    NormalizationMix(respellings=4, rate=0.3, whitespace=False, two_parents=True),
    NormalizationMix(respellings=6, rate=0.5, whitespace=False, two_parents=True),
)


def business_rules_at(level: int, rng: Stream) -> list[OptionalRule]:
    """Draw `level` rules. From level 3, every second level adds one that one clause cannot meet."""
    involved: list[OptionalRule] = ["double_payments", "unmatched_items", "currency"]
    simple: list[OptionalRule] = [rule for rule in get_args(OptionalRule) if rule not in involved]
    count = (level - 1) // 2
    return [*involved[:count], *rng.sample(simple, level - count)]
