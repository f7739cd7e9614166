"""Weighs each incident against other explanations, to learn which rows the evidence settles."""

import math
from collections.abc import Iterator

import numpy as np

from scrubgym.envs.warehouse.solver import search
from scrubgym.envs.warehouse.solver.evidence import Evidence, Hypothesis
from scrubgym.envs.warehouse.solver.scopes import Scope, bound_of
from scrubgym.events.table import Array, Events, Mask

LIKELIHOOD_RATIO = 100
"""An explanation is a rival unless the truth is this many times as likely."""
_MAX_RIVALS = 12
_SAFETY = 1.5


def stands_out(
    evidence: Evidence, truth: Hypothesis, residual: Array, *, controls_may_be_wrong: bool
) -> bool:
    """Whether an incident clears the reference solver's thresholds with room to spare."""
    worst = evidence.discrepancies(residual * (evidence.shift(truth) != 0), search.ALLOWANCE)[0]
    support = search.corroboration(evidence, truth, residual)
    return (
        evidence.gain(truth, residual) >= _SAFETY * search.MIN_GAIN
        and worst.excess >= _SAFETY * search.MIN_EXCESS
        and (support >= _SAFETY * search.MIN_CORROBORATION or not controls_may_be_wrong)
    )


def disputed_rows(
    evidence: Evidence, truth: Hypothesis, residual: Array, answer: Events
) -> Mask | None:
    """The rows on which some rival differs from the answer. None if there are too many rivals.

    `residual` is what remains when every incident but this one has been repaired.
    """
    disputed, own = np.zeros(len(answer), np.bool_), evidence.rows(truth)
    for count, (widest, narrowest) in enumerate(_rivals(evidence, truth, residual)):
        if count > _MAX_RIVALS:
            return None
        changed = evidence.rows(widest)
        result = widest.repair.incident.undo(evidence.events).take(changed)
        disputed[changed[result.differs_from(answer.take(changed))]] = True
        disputed[np.setdiff1d(own, evidence.rows(narrowest))] = True
    return disputed


def _rivals(
    evidence: Evidence, truth: Hypothesis, residual: Array
) -> Iterator[tuple[Hypothesis, Hypothesis]]:
    """Each likely incident and scope, with the union and the intersection of its likely windows."""
    gain = evidence.gain(truth, residual)
    floor = gain - 2 * math.log(LIKELIHOOD_RATIO)
    candidates = [truth, *evidence.suggestions(truth.first, truth.last, residual)]
    seen = set()
    for candidate in candidates:  # The list grows by each rival's neighbours.
        key = candidate.repair, candidate.scope
        if key in seen or evidence.gain(candidate, residual) < min(gain / 2, floor):
            continue
        seen.add(key)
        start, gains = evidence.windows(candidate, residual)
        firsts, lasts = np.add(np.nonzero(gains >= floor), start).tolist()
        if firsts:
            widest, narrowest = _likely_scopes(evidence, candidate, residual, floor)
            yield (
                Hypothesis(candidate.repair, widest, min(firsts), max(lasts)),
                Hypothesis(candidate.repair, narrowest, max(firsts), min(lasts)),
            )
            candidates += evidence.neighbours(candidate)


def _likely_scopes(
    evidence: Evidence, near: Hypothesis, residual: Array, floor: float
) -> tuple[Scope, Scope]:
    """The scope at its widest and at its narrowest. A bound may be any figure, round or not."""
    if not bound_of(near.scope):
        return near.scope, near.scope
    bounds, gains = evidence.bounds(evidence.best_window(near, residual)[1], residual)
    likely = np.flatnonzero(gains >= min(floor, gains.max()))
    return (*near.scope[:-1], bounds[likely[-1]]), (*near.scope[:-1], bounds[likely[0]])
