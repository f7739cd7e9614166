"""95% confidence intervals. There is one value per task, so they cover the sampling of tasks."""

import numpy as np
from numpy.typing import NDArray
from scipy.special import betaincinv, stdtrit

Values = NDArray[np.float64]

_TAIL = 0.025


def of_scores(scores: Values) -> tuple[float, float]:
    """Return the interval for the mean of scores from 0 to 1.

    On scores of only 0 and 1, it equals the Clopper-Pearson interval. A t interval would not do: a
    weak model scores 0 on nearly every task, and ten zeros would give it zero width.
    """
    return _lower_end(scores), 1 - _lower_end(1 - scores)


def of_differences(differences: Values) -> tuple[float, float] | None:
    """Return the paired t interval, or None for a single task or for nothing but ties.

    Equal differences have no variance, and would get an interval of no width. Theirs allows for
    the share of tasks that might yet go the other way by as much, and so agrees with a sign test.
    """
    count, mean = len(differences), differences.mean()
    if count < 2 or not differences.any():
        return None
    if np.allclose(differences, mean, rtol=0, atol=1e-12):
        reach = 2 * abs(mean) * (1 - _lower_end(np.ones(count)))
    else:
        reach = stdtrit(count - 1, 1 - _TAIL) * differences.std(ddof=1) / np.sqrt(count)
    return max(-1.0, float(mean - reach)), min(1.0, float(mean + reach))


def wins_more_often(wins: int, losses: int) -> bool:
    """Return whether a two-sided sign test finds more wins than chance would give."""
    return bool(wins and betaincinv(wins, losses + 1, _TAIL) > 0.5)


def _lower_end(scores: Values) -> float:
    """Add one score of 0, and fit a beta distribution to the Bayesian bootstrap of the mean."""
    padded = np.append(scores, 0)
    mean, variance = padded.mean(), padded.var() / (len(padded) + 1)
    if not variance:
        return 0.0
    size = mean * (1 - mean) / variance - 1
    return float(betaincinv(mean * size, (1 - mean) * size, _TAIL))
