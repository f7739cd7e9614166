from collections.abc import Iterator
from dataclasses import dataclass
from typing import Self

import numpy as np

from scrubgym.corruptions.events.base import AmountIncident
from scrubgym.events.schema import EventSchema
from scrubgym.events.table import Array, Events, Mask


@dataclass(frozen=True)
class OffByOne(AmountIncident):
    """A count is one too high, as when both ends of a range are counted."""

    kind = "off_by_one"
    witness = "The controls, and the lowest count never occurring."
    cause = "the counting logic was rewritten"
    lookalike = "an offer gave one extra with every order, and those were really supplied"

    @classmethod
    def variants(cls, schema: EventSchema) -> Iterator[Self]:
        yield from (cls(amount.name) for amount in schema.inputs if amount.is_count)

    def describe(self) -> str:
        return f"`{self.column}` was one too high"

    def wrong(self, values: Array, events: Events) -> Array:
        return values + np.sign(values)

    def right(self, values: Array, events: Events) -> Array:
        return values - np.sign(values)

    def possible(self, events: Events, undone: Events) -> Mask:
        return super().possible(events, undone) & undone[self.column].astype(np.bool_)
