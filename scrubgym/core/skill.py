"""Estimating the level at which an agent passes half of its tasks.

The chance of passing is taken to be a logistic curve that falls as the level rises. Its midpoint
and its width are both unknown, so the posterior of the pair is computed on a grid.
"""

from collections.abc import Iterable

import numpy as np
from pydantic import BaseModel, ConfigDict

_STEP = 0.05
_MARGIN = 3
"""How far the midpoints on the grid reach beyond the levels that can be played."""
_WIDTHS = np.geomspace(0.1, 4, 12)
"""The levels over which the odds of passing fall by a factor of e."""
_FLUKES = 0.01
"""The least chance of passing, and of failing, so that one odd episode rules nothing out."""
_TAIL = 0.025


class Skill(BaseModel):
    """The level at which an agent passes half of its tasks, with a 95% credible interval.

    Nothing is claimed outside the levels from `lowest` to `highest`, so a figure there is None.
    """

    model_config = ConfigDict(frozen=True)

    level: float | None
    low: float | None
    high: float | None
    lowest: int
    highest: int
    summary: str
    """The three figures in words, such as `4.4 (3.6 to 5.2)` or `above 8`."""


class Posterior:
    """What is known of an agent's level, given its outcomes at levels from `lowest` to `highest`.

    An outcome is a level, and the share of its repeats in which one task was passed.
    """

    def __init__(self, outcomes: Iterable[tuple[int, float]], lowest: int, highest: int) -> None:
        self._lowest, self._highest = lowest, highest
        passed, failed = np.zeros((2, highest + 1))
        for level, share in outcomes:
            passed[level] += share
            failed[level] += 1 - share
        self._midpoints = np.arange(lowest - _MARGIN, highest + _MARGIN + _STEP / 2, _STEP)
        lead = self._midpoints[:, None, None] - np.arange(highest + 1)
        chance = 0.5 + (0.5 - _FLUKES) * np.tanh(lead / _WIDTHS[:, None] / 2)
        likelihood = np.log(chance) @ passed + np.log1p(-chance) @ failed
        weights = np.exp(likelihood - likelihood.max()).sum(axis=1)
        self._cumulative = (weights.cumsum() - weights / 2) / weights.sum()

    def quantile(self, share: float) -> float:
        return float(np.interp(share, self._cumulative, self._midpoints))

    @property
    def interval(self) -> tuple[float, float]:
        return self.quantile(_TAIL), self.quantile(1 - _TAIL)

    @property
    def skill(self) -> Skill:
        figures = self.quantile(0.5), *self.interval
        level, low, high = (round(f, 2) if self._is_within(f) else None for f in figures)
        middle, start, end = map(self._in_words, figures)
        return Skill(
            level=level,
            low=low,
            high=high,
            lowest=self._lowest,
            highest=self._highest,
            summary=middle if level is None and start == end else f"{middle} ({start} to {end})",
        )

    def _is_within(self, level: float) -> bool:
        return self._lowest <= level <= self._highest

    def _in_words(self, level: float) -> str:
        if self._is_within(level):
            return f"{level:.1f}"
        return f"below {self._lowest}" if level < self._lowest else f"above {self._highest}"
