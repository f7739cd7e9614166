from collections.abc import Iterator
from dataclasses import dataclass
from typing import Self

import numpy as np

from scrubgym.corruptions.events.base import AmountIncident
from scrubgym.events.schema import EventSchema
from scrubgym.events.table import Array, Events, listed, superseded


@dataclass(frozen=True)
class StaleLookup(AmountIncident):
    """An earlier version of a price list is joined."""

    kind = "stale_lookup"
    witness = "The dated versions in the master table."
    cause = "caching was switched on for the master data"
    lookalike = "the earlier prices were honoured on purpose"

    @classmethod
    def variants(cls, schema: EventSchema) -> Iterator[Self]:
        yield from (cls(a.name) for a in schema.inputs if a.master and a.master.since)

    def describe(self) -> str:
        return f"`{self.column}` was taken from the previous version of its master table"

    def wrong(self, values: Array, events: Events) -> Array:
        return events[superseded(self.column)]

    def right(self, values: Array, events: Events) -> Array:
        stale = values == events[superseded(self.column)]
        return np.where(stale, events[listed(self.column)], values)
