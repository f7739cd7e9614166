from collections.abc import Iterator
from dataclasses import dataclass
from typing import Self

from scrubgym.corruptions.events.base import ScaledAmount
from scrubgym.events.schema import EventSchema


@dataclass(frozen=True)
class CurrencyChange(ScaledAmount):
    """An amount of money is recorded in another currency."""

    kind = "currency_change"
    witness = "The controls, and the exchange rates in the data dictionary."
    cause = "a new payment provider went live"

    currency: str

    @classmethod
    def variants(cls, schema: EventSchema) -> Iterator[Self]:
        for amount in schema.inputs:
            if amount.money:
                yield from (cls(amount.name, n, code) for code, n in amount.conversions.items())

    def describe(self) -> str:
        return f"`{self.column}` was recorded in {self.currency}"
