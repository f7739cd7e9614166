"""Applies incidents to a table, and takes back those that the evidence does not settle."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

import numpy as np

from scrubgym.corruptions.events.base import Incident
from scrubgym.envs.warehouse.generate import rivals
from scrubgym.envs.warehouse.generate.oddities import ORDER
from scrubgym.envs.warehouse.generate.placing import Placement, corrupted, extended
from scrubgym.envs.warehouse.levels import Level
from scrubgym.envs.warehouse.solver.evidence import Evidence, Hypothesis
from scrubgym.envs.warehouse.solver.search import find_incidents, repaired
from scrubgym.events.table import Array, Events, Indices, Mask

_MIN_SETTLED = 0.6
_CROWDED = 14
"""With more incidents than this, some together are likely to look like others."""
_MAX_TRIALS = 4
_FEW_MISSED = 4
_MIN_CLEAR_STRENGTH = 110


@dataclass(eq=False)
class _Applied:
    placement: Placement
    territory: Indices
    """The rows that it hit, and those that it added."""
    disputed: Indices = field(default_factory=lambda: np.empty(0, np.int64))


@dataclass
class Settling:
    """Rows keep their positions here, so those that an incident added come last."""

    dirty: Events
    answer: Events
    recorded: Array
    true_rows: int
    applied: list[_Applied]

    @classmethod
    def of(cls, truth: Events, recorded: Array, placements: Sequence[Placement]) -> "Settling":
        dirty, applied = truth, []
        for placement in placements:
            before, dirty = len(dirty), corrupted(dirty, placement.hit, placement.incident)
            added = np.arange(before, len(dirty))
            applied.append(_Applied(placement, np.append(placement.hit, added)))
        return cls(dirty, extended(truth, dirty), recorded, len(truth), applied)

    def order(self) -> Indices:
        """The positions of the rows that are in the export, in order of time."""
        order = np.lexsort((self.dirty[ORDER], self.dirty.time))
        return order[(order < self.true_rows) | self.dirty.present[order]]

    def unscored(self) -> Mask:
        unscored = np.zeros(len(self.dirty), np.bool_)
        for each in self.applied:
            unscored[each.disputed] = True
        return unscored

    def scored(self) -> Iterator[tuple[Placement, Indices]]:
        """Each incident, with its wrong rows that are not in dispute."""
        scored = self.dirty.differs_from(self.answer) & ~self.unscored()
        for each in self.applied:
            if len(rows := each.territory[scored[each.territory]]):
                yield each.placement, rows

    def keep_settled(
        self, level: Level, catalogue: Sequence[type[Incident]], controls_may_be_wrong: bool
    ) -> None:
        if not self.applied:
            return
        self._weigh_each(level, catalogue, controls_may_be_wrong)
        # Rivals are weighed one incident at a time. Taking back the few that the reference solver
        # confuses with each other costs less than drawing the whole task again.
        for _ in range(_MAX_TRIALS if len(self.applied) > _CROWDED else 0):
            order = self.order()
            evidence = Evidence(self.dirty.take(order), self.recorded, catalogue)
            found = find_incidents(evidence, controls_may_be_wrong=controls_may_be_wrong)
            wrong = np.zeros(len(self.dirty), np.bool_)
            wrong[order] = repaired(evidence, found).differs_from(self.answer.take(order))
            wrong &= ~self.unscored()
            if not (missed := [each for each in self.applied if wrong[each.territory].any()]):
                return
            # Where many are missed, the lesser misses often follow from the greater ones.
            missed.sort(key=lambda each: -wrong[each.territory].mean())
            for each in missed[: max(_FEW_MISSED, len(missed) // 2)]:
                self._take_back(each)

    def _weigh_each(
        self, level: Level, catalogue: Sequence[type[Incident]], controls_may_be_wrong: bool
    ) -> None:
        order, wrong = self.order(), self.dirty.differs_from(self.answer)
        evidence = Evidence(self.dirty.take(order), self.recorded, catalogue)
        answer = self.answer.take(order)
        noise = evidence.residual_of(answer)
        kept: list[Array] = []
        for each in list(self.applied):
            placed, rows = each.placement, each.territory[wrong[each.territory]]
            truth = Hypothesis(
                evidence.repairs[placed.incident], placed.scope, placed.first, placed.last
            )
            shift = evidence.shift(truth)
            residual, disputed = noise + shift, None
            if (
                len(kept) < level.incidents
                and not (level.crossing and _drown_one_out([*kept, shift]))
                and _undoes(evidence, truth, np.isin(order, each.territory), answer)
                and rivals.stands_out(
                    evidence, truth, residual, controls_may_be_wrong=controls_may_be_wrong
                )
            ):
                disputed = rivals.disputed_rows(evidence, truth, residual, answer)
            if disputed is None or np.isin(rows, order[disputed]).mean() > 1 - _MIN_SETTLED:
                self._take_back(each)
            else:
                each.disputed = order[disputed]
                kept.append(shift)

    def _take_back(self, applied: _Applied) -> None:
        self.dirty = self.dirty.overwritten(applied.territory, self.answer.take(applied.territory))
        self.applied.remove(applied)


def _drown_one_out(shifts: Sequence[Array]) -> bool:
    """Whether some incident would be too faint if the others were taken for noise."""
    squares = np.square(shifts)
    clear = (squares / (1 + squares.sum(axis=0) - squares)).sum(axis=1)
    return bool(clear.min() < _MIN_CLEAR_STRENGTH)


def _undoes(evidence: Evidence, truth: Hypothesis, own: Mask, answer: Events) -> bool:
    """False where another incident moved rows into this one's scope."""
    still_wrong = repaired(evidence, [truth]).differs_from(answer)
    return bool(own[evidence.rows(truth)].all() and not still_wrong[own].any())
