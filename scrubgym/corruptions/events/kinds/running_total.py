from collections.abc import Iterator
from dataclasses import dataclass
from typing import Self

import numpy as np

from scrubgym.corruptions.events.base import AmountIncident, BatchIncident
from scrubgym.events.schema import EventSchema
from scrubgym.events.table import Array, Events


@dataclass(frozen=True)
class RunningTotal(BatchIncident, AmountIncident):
    """A recorder sends its running total for the period, which is taken for an increment."""

    kind = "running_total"
    witness = "The controls, and values that only rise within each recorder's period."
    cause = "the firmware was updated"

    @classmethod
    def variants(cls, schema: EventSchema) -> Iterator[Self]:
        if schema.recorder:
            for amount in schema.inputs:
                if amount.master is None and amount.min is not None and amount.min >= 0:
                    yield cls(amount.name)

    def describe(self) -> str:
        return f"`{self.column}` held a running total for the day or week"

    def wrong(self, values: Array, events: Events) -> Array:
        order, rank, _ = events.batches
        sums = np.append(0, np.nancumsum(values[order]))
        ends = np.arange(len(order))
        totals: Array = sums[ends + 1] - sums[ends - rank]
        return totals[np.argsort(order)]

    def right(self, values: Array, events: Events) -> Array:
        order, rank, _ = events.batches
        totals = values[order]
        return np.where(rank > 0, np.diff(totals, prepend=0), totals)[np.argsort(order)]
