"""Finds the set of incidents that best explains a table's controls."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace

import numpy as np

from scrubgym.envs.warehouse.solver.evidence import Discrepancy, Evidence, Hypothesis
from scrubgym.envs.warehouse.solver.relaxation import first_guess
from scrubgym.envs.warehouse.solver.scopes import MIN_ROWS
from scrubgym.events.table import Array, Events

MIN_GAIN = 40
"""Noise alone gives the best of a million hypotheses a gain of about 25."""
MIN_CORROBORATION = 22
"""Where a control may be wrong, the gain that an incident needs outside its strongest group."""
ALLOWANCE = 2.5
MIN_EXCESS = 12
_FITTED = 6
_MIN_OVERLAP = 10
_MAX_REFITS = 3
_MAX_FRESH_STARTS = 12

Scored = tuple[float, Hypothesis]


def find_incidents(evidence: Evidence, *, controls_may_be_wrong: bool) -> list[Hypothesis]:
    """Explains the worst discrepancy first, and goes back over each step once the rest is known."""
    search = _Search(evidence, controls_may_be_wrong, evidence.residual_of(evidence.events))
    if evidence.events.schema.bounds_in_scopes:  # With bounds, too many false hypotheses fit.
        search.start_from(first_guess(evidence, search.residual))
    left = search.explain_all()
    for hypothesis in list(search.found):
        search.refit(hypothesis, thorough=True)
    # Incidents that overlap can hide each other, so what is left gets a fresh start of its own.
    for discrepancy in left[:_MAX_FRESH_STARTS]:
        retry = search.without_those_near(discrepancy)
        if search.excess(discrepancy) >= MIN_EXCESS and retry.found != search.found:
            retry.explain(discrepancy)
            if retry.found != search.found:
                retry.explain_all(ignoring=left)
                search = min(search, retry, key=lambda each: each.cost)
    return search.found


def repaired(evidence: Evidence, hypotheses: Iterable[Hypothesis]) -> Events:
    events = evidence.events
    for hypothesis in hypotheses:
        rows = evidence.rows(hypothesis)
        undone = hypothesis.repair.incident.undo(evidence.events)
        events = events.overwritten(rows, undone.take(rows))
    return events


def corroboration(evidence: Evidence, hypothesis: Hypothesis, residual: Array) -> float:
    gains = evidence.gain_by_group(hypothesis, residual)
    return float(gains.sum() - gains.max())


@dataclass
class _Search:
    evidence: Evidence
    controls_may_be_wrong: bool
    residual: Array
    found: list[Hypothesis] = field(default_factory=list)

    @property
    def cost(self) -> float:
        return float(self.residual @ self.residual) + MIN_GAIN * len(self.found)

    def excess(self, discrepancy: Discrepancy) -> float:
        return float((self.residual[self._cells(discrepancy)] ** 2 - ALLOWANCE).sum())

    def start_from(self, guesses: Sequence[Hypothesis]) -> None:
        self.found += guesses
        self.residual -= sum(map(self.evidence.shift, guesses))
        for thorough in (False, True):
            for hypothesis in list(self.found):
                self.refit(hypothesis, thorough=thorough)

    def explain_all(self, ignoring: Sequence[Discrepancy] = ()) -> list[Discrepancy]:
        """Returns the discrepancies that it could not explain."""
        left, open_ = [], np.ones(len(self.residual), np.bool_)
        for discrepancy in ignoring:
            open_[self._cells(discrepancy)] = False
        for _ in range(self.evidence.events.schema.periods):
            worst = self.evidence.discrepancies(self.residual * open_, ALLOWANCE)[0]
            if worst.excess < MIN_EXCESS:
                break
            if not self.explain(worst):
                left.append(worst)
                open_[self._cells(worst)] = False
        return left

    def explain(self, discrepancy: Discrepancy) -> bool:
        """Adds the best explanation if it is good enough, and refits the incidents beside it."""
        best = self._best(self.evidence.explanations(discrepancy, self.residual))
        if best is None or not self._keep(*best):
            return False
        shift = self.evidence.shift(best[1])
        overlap = {other: abs(self.evidence.shift(other) @ shift) for other in self.found[:-1]}
        for earlier in sorted(overlap, key=lambda other: -overlap[other])[:_MAX_REFITS]:
            if overlap[earlier] > _MIN_OVERLAP:
                self.refit(earlier, thorough=False)
        return True

    def refit(self, hypothesis: Hypothesis, *, thorough: bool) -> None:
        """Fits one incident again given all the others, and drops it if it is no longer needed."""
        evidence, candidates = self.evidence, [hypothesis]
        self._drop(hypothesis)
        if thorough:
            candidates += evidence.suggestions(hypothesis.first, hypothesis.last, self.residual)
        if best := self._best(candidates):
            self._keep(*best)

    def without_those_near(self, discrepancy: Discrepancy) -> "_Search":
        copy = replace(self, residual=self.residual.copy(), found=list(self.found))
        for hypothesis in self.found:
            if self.evidence.shift(hypothesis)[self._cells(discrepancy)].any():
                copy._drop(hypothesis)
        return copy

    def _cells(self, discrepancy: Discrepancy) -> slice:
        origin = discrepancy.group * self.evidence.events.schema.periods
        return slice(origin + discrepancy.first, origin + discrepancy.last + 1)

    def _keep(self, gain: float, hypothesis: Hypothesis) -> bool:
        if gain < MIN_GAIN or len(self.evidence.rows(hypothesis)) < MIN_ROWS * 0.75:
            return False
        support = corroboration(self.evidence, hypothesis, self.residual)
        if self.controls_may_be_wrong and support < MIN_CORROBORATION:
            return False
        self.found.append(hypothesis)
        self.residual -= self.evidence.shift(hypothesis)
        return True

    def _drop(self, hypothesis: Hypothesis) -> None:
        self.found.remove(hypothesis)
        self.residual += self.evidence.shift(hypothesis)

    def _best(self, candidates: Sequence[Hypothesis]) -> Scored | None:
        """Climbs from the best of the candidates until no neighbour is better."""
        best = self._fitted(candidates)
        while best and best[0] > MIN_GAIN / 3:
            better = self._fitted([best[1], *self.evidence.neighbours(best[1])])
            if better is None or better[0] <= best[0] + 0.01:
                break
            best = better
        return best

    def _fitted(self, candidates: Sequence[Hypothesis]) -> Scored | None:
        evidence, residual = self.evidence, self.residual
        ranked = sorted(candidates, key=lambda hypothesis: -evidence.gain(hypothesis, residual))
        fitted = [evidence.best_window(hypothesis, residual) for hypothesis in ranked[:_FITTED]]
        return max(fitted, key=lambda scored: scored[0], default=None)
