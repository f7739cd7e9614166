"""Choosing the levels at which further episodes say the most about an agent's own level."""

import math
from collections.abc import Sequence
from itertools import cycle, islice

from scrubgym.core.skill import Posterior

_FIRST_CEILING = 4
_QUANTILES = (0.375, 0.625, 0.125, 0.875)
"""Episodes go to these points of the posterior in turn. The outer ones show the curve's width."""


def next_levels(
    outcomes: Sequence[tuple[int, bool]], top: int, count: int, precision: float
) -> list[int]:
    """Return `count` levels to play next, or none if the agent's level is known well enough.

    It is known once its interval is at most `precision` to either side, or lies outside 1 to `top`.
    """
    posterior = Posterior(outcomes, 1, top)
    low, high = posterior.interval
    if outcomes and (high - low <= 2 * precision or high < 1 or low > top):
        return []
    # High levels cost the most to draw and to play, so they are reached by doubling.
    ceiling = min(top, max([_FIRST_CEILING, *(2 * level for level, passed in outcomes if passed)]))
    if posterior.quantile(0.5) > ceiling and ceiling < top:
        return [math.ceil(ceiling * (place + 1) / count) for place in range(count)]
    shares = islice(cycle(_QUANTILES), len(outcomes), len(outcomes) + count)
    return [min(max(round(posterior.quantile(share)), 1), ceiling) for share in shares]
