from collections.abc import Iterator
from dataclasses import dataclass
from typing import Self

from scrubgym.corruptions.events.base import ScaledAmount
from scrubgym.events.schema import EventSchema
from scrubgym.events.table import Events, Mask

_PACK_SIZES = (2, 3, 4, 6, 12)


@dataclass(frozen=True)
class PackSize(ScaledAmount):
    """A count is multiplied by the size of a pack."""

    kind = "pack_size"
    witness = "The controls, and every count being a multiple of the pack size."
    cause = "new pack sizes were loaded"
    lookalike = "a bulk offer ran, and customers really took several times their usual amount"

    @classmethod
    def variants(cls, schema: EventSchema) -> Iterator[Self]:
        for amount in schema.inputs:
            if amount.is_count:
                yield from (cls(amount.name, size) for size in _PACK_SIZES)

    def describe(self) -> str:
        return f"`{self.column}` was multiplied by a pack size of {self.factor:g}"

    def possible(self, events: Events, undone: Events) -> Mask:
        return super().possible(events, undone) & ~(events[self.column] % self.factor > 0)
