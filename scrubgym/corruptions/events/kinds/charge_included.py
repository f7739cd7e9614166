from collections.abc import Iterator
from dataclasses import dataclass
from typing import Self

from scrubgym.corruptions.events.base import AmountIncident
from scrubgym.events.schema import EventSchema
from scrubgym.events.table import Array, Events


@dataclass(frozen=True)
class ChargeIncluded(AmountIncident):
    """A fixed amount that belongs elsewhere, such as a fee or a pallet's weight, is added in."""

    kind = "charge_included"
    witness = "The controls, and the fixed amounts in the data dictionary."
    cause = "the field mapping of the feed was updated"

    charge: str
    size: float

    @classmethod
    def variants(cls, schema: EventSchema) -> Iterator[Self]:
        for amount in schema.inputs:
            yield from (cls(amount.name, name, size) for name, size in amount.charges.items())

    def describe(self) -> str:
        return f"`{self.column}` was recorded with the {self.charge} added"

    def wrong(self, values: Array, events: Events) -> Array:
        return values + self.size

    def right(self, values: Array, events: Events) -> Array:
        return values - self.size
