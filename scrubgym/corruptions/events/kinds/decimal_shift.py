from collections.abc import Iterator
from dataclasses import dataclass
from typing import Self

from scrubgym.corruptions.events.base import ScaledAmount
from scrubgym.events.schema import EventSchema


@dataclass(frozen=True)
class DecimalShift(ScaledAmount):
    """The decimal point moves, as when cents are read as whole units."""

    kind = "decimal_shift"
    witness = "The controls."
    cause = "the number format of the feed was changed"

    @classmethod
    def variants(cls, schema: EventSchema) -> Iterator[Self]:
        for amount in schema.inputs:
            if not amount.is_count:
                yield from (cls(amount.name, factor) for factor in (10, 100))

    def describe(self) -> str:
        return f"`{self.column}` was multiplied by {self.factor:g}"
