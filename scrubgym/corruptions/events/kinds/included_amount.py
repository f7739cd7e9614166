from collections.abc import Iterator
from dataclasses import dataclass
from itertools import permutations
from typing import Self

from scrubgym.corruptions.events.base import AmountIncident
from scrubgym.events.schema import EventSchema
from scrubgym.events.table import Array, Events


@dataclass(frozen=True)
class IncludedAmount(AmountIncident):
    """An amount is recorded with another one of the same row added in."""

    kind = "included_amount"
    witness = "The controls, and the other amount in the same row."
    cause = "the feed now takes a subtotal field"

    other: str

    @classmethod
    def variants(cls, schema: EventSchema) -> Iterator[Self]:
        for a, b in permutations(schema.inputs, 2):
            if (a.money, a.decimals, a.master) == (b.money, b.decimals, b.master):
                yield cls(a.name, b.name)

    def describe(self) -> str:
        return f"`{self.column}` was recorded with `{self.other}` added"

    def wrong(self, values: Array, events: Events) -> Array:
        return values + events[self.other]

    def right(self, values: Array, events: Events) -> Array:
        return values - events[self.other]
