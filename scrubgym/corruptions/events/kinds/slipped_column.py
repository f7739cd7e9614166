from collections.abc import Iterator
from dataclasses import dataclass
from typing import Self

import numpy as np

from scrubgym.corruptions.events.base import BatchIncident
from scrubgym.events.schema import EventSchema
from scrubgym.events.table import Array, Events


@dataclass(frozen=True)
class SlippedColumn(BatchIncident):
    """One column slips down a row within each batch, and the last value wraps round to the top."""

    kind = "slipped_column"
    witness = "The controls that cut across the batches."
    cause = "the batch files were given a new layout"

    @classmethod
    def variants(cls, schema: EventSchema) -> Iterator[Self]:
        if schema.recorder:
            yield from (cls(amount.name) for amount in schema.inputs if not amount.negative_for)

    def describe(self) -> str:
        return f"`{self.column}` slipped down by one row within each batch"

    def wrong(self, values: Array, events: Events) -> Array:
        return self._rotated(values, events, -1)

    def right(self, values: Array, events: Events) -> Array:
        return self._rotated(values, events, 1)

    def _rotated(self, values: Array, events: Events, by: int) -> Array:
        order, rank, size = self.batches(events)
        source = np.arange(len(order)) - rank + (rank + by) % size
        return values[order[source]][np.argsort(order)]
