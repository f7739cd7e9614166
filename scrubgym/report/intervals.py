"""95% intervals. Each value is one task's, so they cover the luck of which tasks were drawn."""

import numpy as np
from numpy.typing import NDArray
from scipy.special import betaincinv, stdtrit

Values = NDArray[np.float64]

_TAIL = 0.025


def of_scores(scores: Values) -> tuple[float, float]:
    """For the mean of scores from 0 to 1. On scores of just 0 and 1, it is Clopper and Pearson's.

    Student's interval would not do: a weak model scores 0 on nearly every task, and ten zeros
    would give it no width at all.
    """
    return _lower_end(scores), 1 - _lower_end(1 - scores)


def of_differences(differences: Values) -> tuple[float, float] | None:
    """Student's paired interval. None where they are all alike, which shows no spread to go by."""
    if np.allclose(differences, differences[0], rtol=0, atol=1e-12):
        return None
    count, mean = len(differences), differences.mean()
    reach = stdtrit(count - 1, 1 - _TAIL) * differences.std(ddof=1) / np.sqrt(count)
    return max(-1.0, float(mean - reach)), min(1.0, float(mean + reach))


def _lower_end(scores: Values) -> float:
    """Add one score of 0, and fit a beta distribution to the Bayesian bootstrap of the mean."""
    padded = np.append(scores, 0)
    mean, variance = padded.mean(), padded.var() / (len(padded) + 1)
    if not variance:
        return 0.0
    size = mean * (1 - mean) / variance - 1
    return float(betaincinv(mean * size, (1 - mean) * size, _TAIL))
