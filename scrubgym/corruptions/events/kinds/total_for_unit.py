from collections.abc import Iterator
from dataclasses import dataclass
from typing import Self

import numpy as np

from scrubgym.corruptions.events.base import AmountIncident
from scrubgym.events.schema import EventSchema
from scrubgym.events.table import Array, Events


@dataclass(frozen=True)
class TotalForUnit(AmountIncident):
    """The total for a row is put where the amount for each one belongs."""

    kind = "total_for_unit"
    witness = "The controls, and the count in the same row."
    cause = "the export query was rewritten"

    count: str

    @classmethod
    def variants(cls, schema: EventSchema) -> Iterator[Self]:
        for count in (amount for amount in schema.inputs if amount.is_count):
            for amount in (amount for amount in schema.inputs if not amount.is_count):
                if any({count.name, amount.name} <= set(t.operands) for t in schema.amounts):
                    yield cls(amount.name, count.name)

    def describe(self) -> str:
        return f"`{self.column}` was multiplied by the row's `{self.count}`"

    def wrong(self, values: Array, events: Events) -> Array:
        return values * self._times(events)

    def right(self, values: Array, events: Events) -> Array:
        return values / self._times(events)

    def _times(self, events: Events) -> Array:
        return np.fmax(np.abs(events[self.count]), 1)
