from collections.abc import Iterator
from dataclasses import dataclass
from typing import Self

import numpy as np

from scrubgym.corruptions.events.base import AmountIncident
from scrubgym.events.schema import EventSchema
from scrubgym.events.table import Array, Events


@dataclass(frozen=True)
class TransposedDigits(AmountIncident):
    """The tens and the units of an amount change places, as when packed digits are misread."""

    kind = "transposed_digits"
    witness = "The controls, which each row puts out by a multiple of nine."
    cause = "the decoder of packed digits was replaced"

    @classmethod
    def variants(cls, schema: EventSchema) -> Iterator[Self]:
        yield from (cls(amount.name) for amount in schema.inputs if not amount.is_count)

    def describe(self) -> str:
        return f"the tens and the units of `{self.column}` changed places"

    def wrong(self, values: Array, events: Events) -> Array:
        whole = np.abs(values) // 1
        swapped: Array = values + np.sign(values) * 9 * (whole % 10 - whole // 10 % 10)
        return swapped

    def right(self, values: Array, events: Events) -> Array:
        return self.wrong(values, events)
