"""A first guess at many overlapping incidents, from a fit in which each may be partly true.

Where incidents crowd the same totals, the best single explanation is often a false one, and a
greedy search does not recover from it. A lasso weighs them all together, and has no local optimum.
"""

from collections.abc import Iterator, Sequence

import numpy as np
from scipy import sparse

from scrubgym.envs.warehouse.solver.evidence import Evidence, Hypothesis
from scrubgym.envs.warehouse.solver.lasso import lasso
from scrubgym.events.table import Array, Indices

_PENALTY = 3.0
"""In standard deviations. A hypothesis gets no weight unless it fits what is left this well."""
_ROUNDS = 7
_ROUNDS_BEFORE_REWEIGHTING = 3
_REWEIGHTINGS = 2
_ADDED_FOR_A_PERIOD = 6
_MIN_WEIGHT = 0.35
_WINDOWS = (5, 8, 11)
_MIN_SQUARES = 40
_MIN_SHARE = 1 / 16
"""A hypothesis of which only a smaller share would fit is far too strong."""


def first_guess(evidence: Evidence, residual: Array) -> list[Hypothesis]:
    """There are too many hypotheses to fit at once, so each round adds those that fit the rest."""
    pool: dict[Hypothesis, sparse.csr_array] = {}
    weights, rest = np.empty(0), residual
    for round_ in range(_ROUNDS):
        matches = sorted(_matches(evidence, rest), key=lambda match: -match[0])
        for _, hypothesis in matches[: _ADDED_FOR_A_PERIOD * evidence.events.schema.periods]:
            if hypothesis not in pool:
                pool[hypothesis] = sparse.csr_array(evidence.shift(hypothesis)[np.newaxis])
        if not pool:
            return []
        shifts, siblings = sparse.vstack(list(pool.values())), _siblings(list(pool))
        weights = np.pad(weights, (0, len(pool) - len(weights)))
        weights = lasso(shifts, residual, weights, np.full(len(pool), _PENALTY))
        for _ in range(_REWEIGHTINGS * (round_ >= _ROUNDS_BEFORE_REWEIGHTING)):
            # What has weight pays less for more, which gathers the weight on a few hypotheses.
            held = np.bincount(siblings, weights)[siblings]
            weights = lasso(shifts, residual, weights, _PENALTY * 1.3 / (1 + 2 * held))
        rest = residual - weights @ shifts

    hypotheses, likely = list(pool), np.bincount(siblings, weights) > _MIN_WEIGHT
    return [hypotheses[(weights * (siblings == n)).argmax()] for n in np.flatnonzero(likely)]


def _matches(evidence: Evidence, residual: Array) -> Iterator[tuple[float, Hypothesis]]:
    """Hypotheses that fit some share of the residual, each with its fit in standard deviations."""
    periods = evidence.events.schema.periods
    for scan in evidence.scans:
        products = scan.products(0, periods - 1, residual)
        for length in (length for length in _WINDOWS if length <= periods):
            product, squares = _rolling(products, length), _rolling(scan.squares, length)
            fits = product / np.sqrt(squares + 1)
            fits *= (squares > _MIN_SQUARES) & (product > _MIN_SHARE * squares)
            best = fits.max(axis=0)
            hopeful = np.flatnonzero(best > _PENALTY)
            for at in hopeful[np.argsort(-best[hopeful], kind="stable")[: 2 * periods]].tolist():
                first = int(fits[:, at].argmax())
                yield best[at], Hypothesis(*scan.candidate(at), first, first + length - 1)


def _rolling(values: Array, length: int) -> Array:
    """Sums of consecutive rows. Running totals would lose small values beside the huge ones."""
    count = len(values) - length + 1
    sums = values[:count].copy()
    for offset in range(1, length):
        sums += values[offset : offset + count]
    return sums


def _siblings(pool: Sequence[Hypothesis]) -> Indices:
    """Numbers the hypotheses, so that those that differ only in their windows share a number."""
    numbers: dict[object, int] = {}
    return np.array([numbers.setdefault((h.repair, h.scope), len(numbers)) for h in pool])
