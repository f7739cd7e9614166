from collections.abc import Iterator
from dataclasses import dataclass
from typing import Self

import numpy as np

from scrubgym.corruptions.events.base import AmountIncident
from scrubgym.events.schema import EventSchema
from scrubgym.events.table import Array, Events


@dataclass(frozen=True)
class LostSign(AmountIncident):
    """Returns or credits lose their minus sign."""

    kind = "lost_sign"
    witness = "The label that marks a row as a return."
    cause = "the column types of the staging table were changed"

    label: str
    value: str

    @classmethod
    def variants(cls, schema: EventSchema) -> Iterator[Self]:
        for amount in schema.inputs:
            yield from (cls(amount.name, *marked) for marked in amount.negative_for.items())

    def describe(self) -> str:
        return f"`{self.column}` lost its minus sign where `{self.label}` is {self.value}"

    def wrong(self, values: Array, events: Events) -> Array:
        return np.abs(values)

    def right(self, values: Array, events: Events) -> Array:
        marked = events[self.label] == events.texts[self.label].index(self.value)
        return np.where(marked, -np.abs(values), values)

    def shows_in_rows(self, schema: EventSchema) -> bool:
        return True
