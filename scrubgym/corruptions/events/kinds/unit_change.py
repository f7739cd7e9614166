from collections.abc import Iterator
from dataclasses import dataclass
from typing import Self

from scrubgym.corruptions.events.base import ScaledAmount
from scrubgym.events.schema import EventSchema


@dataclass(frozen=True)
class UnitChange(ScaledAmount):
    """A measure is recorded in another unit."""

    kind = "unit_change"
    witness = "The controls, and the units in the data dictionary."
    cause = "the measuring equipment was replaced"
    lookalike = "demand was exceptional, and the readings really were that far from the usual"

    unit: str

    @classmethod
    def variants(cls, schema: EventSchema) -> Iterator[Self]:
        for amount in schema.inputs:
            if not amount.money:
                yield from (cls(amount.name, n, unit) for unit, n in amount.conversions.items())

    def describe(self) -> str:
        return f"`{self.column}` was recorded in {self.unit}"
