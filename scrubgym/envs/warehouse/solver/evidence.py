"""How well a supposed incident explains the differences between a table and its controls.

The noise of the controls is Gaussian. A residual is a difference in standard deviations, and a
hypothesis's gain is the fall in the sum of squared residuals: twice the log of a likelihood ratio.
"""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from scrubgym.corruptions.events.base import Incident
from scrubgym.envs.warehouse.solver.repairs import Postings, Repair
from scrubgym.envs.warehouse.solver.scanning import Scan, scans_of
from scrubgym.envs.warehouse.solver.scopes import Condition, Scope, ScopeIndex
from scrubgym.events.controls import ControlGrid
from scrubgym.events.table import Array, Events, Indices

_WINDOW_MARGIN = 7
"""How many periods beyond a window are tried when its ends are fitted."""
_COST_OF_A_PERIOD = 0.25
"""Keeps a window from stretching over empty periods to reach a row that fits by chance."""
_SUGGESTIONS = 40
_MIN_SUGGESTED_GAIN = 15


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
        table = Postings(events, self.grid)
        self.repairs = {
            incident: Repair.of(incident, table, self._weights)
            for kind in kinds
            for incident in kind.variants(events.schema)
        }
        self._scopes = ScopeIndex(events)

    @cached_property
    def scans(self) -> list[Scan]:
        return list(scans_of(self.repairs.values(), self.events, self._scopes))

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
        # A window's shift is the difference of two running sums, so its square is three products.
        cells, running = repair.running_shift(positions, period, size)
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

    def bounds(self, near: Hypothesis, residual: Array) -> tuple[list[Condition], Array]:
        """The scope's bound at each value that its rows have, widest last, with the gains."""
        *labels, bound = near.scope
        positions = self._positions(replace(near, scope=tuple(labels)))
        values = self.events[bound.column][near.repair.rows[positions]]
        known = ~np.isnan(values)
        distinct, rank = np.unique(values[known], return_inverse=True)
        if bound.operator == ">=":
            figures, rank = [np.inf, *distinct[::-1]], len(distinct) - 1 - rank
        else:
            figures = [*distinct, np.inf]
        cells, running = near.repair.running_shift(positions[known], rank, len(distinct))
        gains = (running * (2 * residual[cells] - running)).sum(axis=1)
        return [bound._replace(value=figure) for figure in figures], gains

    def neighbours(self, hypothesis: Hypothesis) -> Iterator[Hypothesis]:
        """The same window with another incident, or with a scope that differs in one condition."""
        repair, scope, window = (
            hypothesis.repair,
            hypothesis.scope,
            (hypothesis.first, hypothesis.last),
        )
        for other in self._scopes.neighbours(scope, repair.columns):
            yield Hypothesis(repair, other, *window)
        for rival in self.repairs.values():
            if rival is not repair:
                allowed = tuple(each for each in scope if each.column in rival.columns)
                yield Hypothesis(rival, allowed, *window)

    def discrepancies(self, residual: Array, allowance: float) -> list[Discrepancy]:
        """The worst run of each group, worst first. A period is allowed this squared residual."""
        excess, first, last = _best_runs(self._by_group(residual) ** 2 - allowance)
        return [
            Discrepancy(group, int(first[group]), int(last[group]), float(excess[group]))
            for group in np.argsort(-excess, kind="stable").tolist()
        ]

    def suggestions(self, first: int, last: int, residual: Array) -> list[Hypothesis]:
        """The hypotheses that fit best around some periods, of every incident in every scope."""
        first, last = max(first - 2, 0), min(last + 2, self.events.schema.periods - 1)
        found: list[tuple[float, Hypothesis]] = []
        for scan in self.scans:
            gains = 2 * scan.products(first, last, residual) - scan.squares[first : last + 1]
            # No run gains more than its good periods do, which spares most scopes the search.
            ceiling = np.maximum(gains, 0).sum(axis=0)
            to_beat = found[-1][0] if len(found) == _SUGGESTIONS else 0
            hopeful = np.flatnonzero(ceiling > max(to_beat, _MIN_SUGGESTED_GAIN))
            gain, starts, ends = _best_runs(np.maximum(gains[:, hopeful], -ceiling[hopeful]).T)
            for at in np.argsort(-gain, kind="stable")[:_SUGGESTIONS].tolist():
                window = first + int(starts[at]), first + int(ends[at])
                found.append((gain[at], Hypothesis(*scan.candidate(hopeful[at]), *window)))
            found = sorted(found, key=lambda pair: -pair[0])[:_SUGGESTIONS]
        return [hypothesis for _, hypothesis in found]

    def explanations(self, discrepancy: Discrepancy, residual: Array) -> list[Hypothesis]:
        """The suggestions that would lessen a discrepancy."""
        suggested = self.suggestions(discrepancy.first, discrepancy.last, residual)
        return [h for h in suggested if self.gain_by_group(h, residual)[discrepancy.group] > 0]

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
