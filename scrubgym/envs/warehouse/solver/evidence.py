"""How well a supposed incident explains the differences between a table and its controls.

The noise of the controls is Gaussian. A residual is a difference in standard deviations, and a
hypothesis's gain is the fall in the sum of squared residuals: twice the log of a likelihood ratio.
"""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace

import numpy as np

from scrubgym.corruptions.events.base import Incident
from scrubgym.envs.warehouse.solver.repairs import Repair
from scrubgym.envs.warehouse.solver.scopes import Scope, ScopeIndex
from scrubgym.events.controls import ControlGrid
from scrubgym.events.table import Array, Events, Indices

_WINDOW_MARGIN = 7
"""How many periods beyond a window are tried when its ends are fitted."""
_COST_OF_A_PERIOD = 0.25
"""Keeps a window from stretching over empty periods to reach a row that fits by chance."""
_SUGGESTIONS_OF_A_REPAIR = 8
_SUGGESTIONS = 160
_RULED_OUT = 1e15


@dataclass(frozen=True)
class Hypothesis:
    repair: Repair
    scope: Scope
    first: int
    last: int


@dataclass(frozen=True)
class Discrepancy:
    """A run of periods in which one group's totals are further off than noise would put them."""

    group: int
    first: int
    last: int
    excess: float


class Evidence:
    def __init__(self, events: Events, recorded: Array, kinds: Iterable[type[Incident]]) -> None:
        self.events, self.grid = events, ControlGrid(events.schema)
        self._recorded, self._weights = recorded, np.append(self.grid.weights(recorded), 0)
        self.repairs = {
            incident: Repair.of(incident, events, self.grid, self._weights)
            for kind in kinds
            for incident in kind.variants(events.schema)
        }
        self._scopes = ScopeIndex(events)

    def residual_of(self, events: Events) -> Array:
        """How far the controls are from a table's totals, for each of the grid's cells."""
        differences = np.nan_to_num(self._recorded - self.grid.totals(events))
        residual: Array = np.append(differences, 0) * self._weights
        return residual

    def rows(self, hypothesis: Hypothesis) -> Indices:
        """The rows that its repair would change."""
        return hypothesis.repair.rows[self._positions(hypothesis)]

    def shift(self, hypothesis: Hypothesis) -> Array:
        return hypothesis.repair.total_shift(self._positions(hypothesis), len(self._weights))

    def gain(self, hypothesis: Hypothesis, residual: Array) -> float:
        """Where some of its rows cannot have been hit, only its longest run without them counts."""
        repair, positions = hypothesis.repair, self._positions(hypothesis)
        if (impossible := repair.impossible[positions]).any():
            period = repair.period[positions]
            ends = np.concatenate(
                [[hypothesis.first - 1], period[impossible], [hypothesis.last + 1]]
            )
            at = np.diff(ends).argmax()
            positions = positions[(ends[at] < period) & (period < ends[at + 1])]
        if not len(positions):
            return -np.inf
        shift = repair.total_shift(positions, len(residual))
        return float(shift @ (2 * residual - shift))

    def gain_by_group(self, hypothesis: Hypothesis, residual: Array) -> Array:
        shift = self.shift(hypothesis)
        gains: Array = self._by_group(shift * (2 * residual - shift)).sum(axis=1)
        return gains

    def windows(self, near: Hypothesis, residual: Array) -> tuple[int, Array]:
        """The gain of each window near this one, as `gains[first - start, last - start]`."""
        wide, repair = self._widened(near, _WINDOW_MARGIN), near.repair
        positions, size = self._positions(wide), wide.last - wide.first + 1
        period = repair.period[positions] - wide.first
        cells, local = np.unique(repair.cells[:, positions].ravel(), return_inverse=True)
        index = np.tile(period + 1, len(repair.cells)) * len(cells) + local
        by_period = np.bincount(index, repair.shifts[:, positions].ravel(), (size + 1) * len(cells))
        # A window's shift is the difference of two running sums, so its square is three products.
        running = by_period.reshape(size + 1, len(cells)).cumsum(axis=0)
        linear, products = running @ residual[cells], running @ running.T
        squares = products.diagonal()
        gains = 2 * (linear - linear[:, None] + products) - squares - squares[:, None]
        refuting = np.bincount(period + 1, repair.impossible[positions], size + 1).cumsum()
        allowed = (refuting == refuting[:, None]) & ~np.tri(size + 1, dtype=np.bool_)
        return wide.first, np.where(allowed, gains, -np.inf)[:-1, 1:]

    def best_window(self, near: Hypothesis, residual: Array) -> tuple[float, Hypothesis]:
        """The likeliest window near this one, and its gain less the cost of its length."""
        start, gains = self.windows(near, residual)
        ends = np.arange(len(gains))
        gains = gains - _COST_OF_A_PERIOD * (ends - ends[:, np.newaxis])
        first, last = map(int, np.unravel_index(gains.argmax(), gains.shape))
        return float(gains[first, last]), replace(near, first=start + first, last=start + last)

    def neighbours(self, hypothesis: Hypothesis) -> Iterator[Hypothesis]:
        """The same window with another incident, or with a scope that differs in one condition."""
        repair, scope, window = (
            hypothesis.repair,
            hypothesis.scope,
            (hypothesis.first, hypothesis.last),
        )
        for other in self._scopes.neighbours(scope, repair.labels):
            yield Hypothesis(repair, other, *window)
        for rival in self.repairs.values():
            if rival is not repair:
                allowed = tuple(condition for condition in scope if condition[0] in rival.labels)
                yield Hypothesis(rival, allowed, *window)

    def discrepancies(self, residual: Array, allowance: float) -> list[Discrepancy]:
        """The worst run of each group, worst first. A period is allowed this squared residual."""
        excess, first, last = _best_runs(self._by_group(residual) ** 2 - allowance)
        return [
            Discrepancy(group, int(first[group]), int(last[group]), float(excess[group]))
            for group in np.argsort(-excess, kind="stable").tolist()
        ]

    def suggestions(self, discrepancy: Discrepancy, residual: Array) -> list[Hypothesis]:
        """The hypotheses that best fit one discrepancy, out of every incident in every scope."""
        periods, scopes = self.events.schema.periods, self._scopes.scopes
        first, last = max(discrepancy.first - 2, 0), min(discrepancy.last + 2, periods - 1)
        size, origin = last - first + 1, discrepancy.group * periods + first
        wanted = residual[origin : origin + size, np.newaxis]
        found: list[tuple[float, Hypothesis]] = []
        for repair in self.repairs.values():
            span = repair.span(max(first - 3, 0), last)
            moves = [at for at, groups in enumerate(repair.groups) if discrepancy.group in groups]
            period = repair.cells[moves, span] - origin
            move, position = np.nonzero((period >= 0) & (period < size))
            if not len(position):
                continue
            shifts = repair.shifts[moves, span][move, position].astype(np.float64)
            shifts[repair.impossible[span][position]] = _RULED_OUT
            numbers = self._scopes.numbers.take(repair.rows[span][position], 1)
            numbers = numbers[self._scopes.sets_within(repair.labels)]
            used = np.flatnonzero(np.bincount(numbers.ravel()))
            renumbering = np.zeros(len(scopes), np.int64)
            renumbering[used] = np.arange(len(used))
            index = period[move, position] * len(used) + renumbering[numbers]
            shift = np.bincount(index.ravel(), np.tile(shifts, len(index)), size * len(used))
            shift = shift.reshape(size, len(used))
            gains = shift * (2 * wanted - shift)
            # No run gains more than its good periods do, which spares most scopes the search.
            hopeful = np.argsort(-gains.clip(0).sum(axis=0), kind="stable")[
                : 4 * _SUGGESTIONS_OF_A_REPAIR
            ]
            gain, starts, ends = _best_runs(
                gains[:, hopeful].T.clip(-2 * float(wanted.T[0] @ wanted.T[0]))
            )
            for at in np.argsort(-gain, kind="stable")[:_SUGGESTIONS_OF_A_REPAIR].tolist():
                if gain[at] > 0 and (scope := scopes[used[hopeful[at]]]) is not None:
                    window = first + int(starts[at]), first + int(ends[at])
                    found.append((gain[at], Hypothesis(repair, scope, *window)))
        found.sort(key=lambda pair: -pair[0])
        return [hypothesis for _, hypothesis in found[:_SUGGESTIONS]]

    def _positions(self, hypothesis: Hypothesis) -> Indices:
        span = hypothesis.repair.span(hypothesis.first, hypothesis.last)
        inside = self._scopes.holds(hypothesis.scope, hypothesis.repair.rows[span])
        return np.flatnonzero(inside) + int(span.start)

    def _widened(self, hypothesis: Hypothesis, by: int) -> Hypothesis:
        last = min(hypothesis.last + by, self.events.schema.periods - 1)
        return replace(hypothesis, first=max(hypothesis.first - by, 0), last=last)

    def _by_group(self, cells: Array) -> Array:
        return cells[:-1].reshape(self.grid.shape)


def _best_runs(values: Array) -> tuple[Array, Indices, Indices]:
    """For each row, the largest sum of consecutive values, and where that run starts and ends."""
    sums = np.zeros((len(values), values.shape[1] + 1))
    np.cumsum(values, axis=1, out=sums[:, 1:])
    ending_here = sums[:, 1:] - np.minimum.accumulate(sums[:, :-1], axis=1)
    last = ending_here.argmax(axis=1)
    before_last = np.arange(values.shape[1]) <= last[:, np.newaxis]
    first = np.where(before_last, sums[:, :-1], np.inf).argmin(axis=1)
    return ending_here.max(axis=1), first, last
