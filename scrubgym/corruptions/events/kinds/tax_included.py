from collections.abc import Iterator
from dataclasses import dataclass
from typing import Self

from scrubgym.corruptions.events.base import ScaledAmount
from scrubgym.events.schema import EventSchema


@dataclass(frozen=True)
class TaxIncluded(ScaledAmount):
    """A net amount is recorded with its tax."""

    kind = "tax_included"
    witness = "The controls, and the tax rates in the data dictionary."
    cause = "the tax settings were reviewed"
    lookalike = "a peak surcharge applied, and customers really paid more"

    tax: str

    @classmethod
    def variants(cls, schema: EventSchema) -> Iterator[Self]:
        for amount in schema.inputs:
            yield from (cls(amount.name, 1 + rate, tax) for tax, rate in amount.taxes.items())

    def describe(self) -> str:
        return f"`{self.column}` was recorded with {self.tax} included"
