from collections.abc import Iterator
from dataclasses import dataclass
from itertools import combinations
from typing import Self

from scrubgym.corruptions.events.base import Incident
from scrubgym.events.schema import EventSchema
from scrubgym.events.table import Events


@dataclass(frozen=True)
class SwappedAmounts(Incident):
    """Two columns of the same sort change places in the daily files."""

    kind = "swapped_amounts"
    witness = "A control of either column."
    cause = "the column order of the feed was changed"

    first: str
    second: str

    @classmethod
    def variants(cls, schema: EventSchema) -> Iterator[Self]:
        for a, b in combinations(schema.inputs, 2):
            if (a.money, a.decimals, a.master) == (b.money, b.decimals, b.master):
                yield cls(a.name, b.name)

    def describe(self) -> str:
        return f"`{self.first}` and `{self.second}` changed places"

    def apply(self, events: Events) -> Events:
        swapped = {self.first: events[self.second], self.second: events[self.first]}
        return events.with_amounts(swapped)

    def undo(self, events: Events) -> Events:
        return self.apply(events)
