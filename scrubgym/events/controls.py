"""The totals of all a table's controls, as one array with a row for each group."""

import math
from dataclasses import dataclass
from functools import cached_property
from itertools import accumulate

import numpy as np

from scrubgym.events.schema import HOUR, Control, EventSchema
from scrubgym.events.table import Array, Events, Indices

MIN_NOISE = 0.002
"""An exact control is weighed as if it had this much noise, which leaves room for rounding."""
_HOURS = tuple(map(str, range(24)))


@dataclass(frozen=True)
class ControlGrid:
    """Numbers the groups of every control in turn. A cell is one group's total in one period.

    Cells are numbered group by group, and one more at the end takes the rows outside the export.
    """

    schema: EventSchema

    def values_of(self, label: str) -> tuple[str, ...]:
        labels = self.schema.label
        return _HOURS if label == HOUR and label not in labels else labels[label].values

    def shape_of(self, control: Control) -> tuple[int, ...]:
        return tuple(len(self.values_of(label)) for label in control.by)

    def decimals_of(self, control: Control) -> int:
        return self.schema.amount[control.sum].decimals if control.sum else 0

    @cached_property
    def groups_of(self) -> dict[Control, range]:
        controls = self.schema.controls
        sizes = [math.prod(self.shape_of(control)) for control in controls]
        ends = accumulate(sizes)
        return {c: range(end - n, end) for c, n, end in zip(controls, sizes, ends, strict=True)}

    @cached_property
    def shape(self) -> tuple[int, int]:
        return sum(map(len, self.groups_of.values())), self.schema.periods

    @property
    def outside(self) -> int:
        return self.shape[0] * self.shape[1]

    def cells(self, events: Events, control: Control) -> Indices:
        """The cell that each row falls in."""
        group: Array | int = 0
        for label, size in zip(control.by, self.shape_of(control), strict=True):
            group = group * size + events[label]
        cells = (group + self.groups_of[control].start) * self.schema.periods + events.period
        return np.where(events.in_export, cells, self.outside)

    def shares(self, events: Events, control: Control) -> Array:
        """What each row adds to its cell."""
        if control.sum is None:
            return events.present.astype(np.float64)
        values = events[control.sum]
        return np.where(events.present & ~np.isnan(values), values, 0.0)

    def totals(self, events: Events) -> Array:
        totals = np.zeros(self.outside + 1)
        for control in self.schema.controls:
            cells, shares = self.cells(events, control), self.shares(events, control)
            totals += np.bincount(cells, shares, len(totals))
        return totals[:-1].reshape(self.shape)

    def typical(self, totals: Array) -> Array:
        """The mean size of each group's totals, leaving out the missing ones."""
        known = np.maximum((~np.isnan(totals)).sum(axis=1), 1)
        mean: Array = np.nansum(np.abs(totals), axis=1) / known
        return mean

    def weights(self, totals: Array) -> Array:
        """One over the standard deviation of each total, and 0 for one that is missing."""
        deviation, typical = np.empty(self.shape[0]), self.typical(totals)
        for control, groups in self.groups_of.items():
            noise = max(control.noise, MIN_NOISE) * typical[groups]
            rounding = 10.0 ** -self.decimals_of(control) / math.sqrt(12)
            deviation[groups] = np.hypot(noise, rounding)
        return np.where(np.isnan(totals), 0.0, 1 / deviation[:, np.newaxis])
