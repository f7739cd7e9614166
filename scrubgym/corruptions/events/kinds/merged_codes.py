from collections.abc import Iterator
from dataclasses import dataclass
from typing import Self

import numpy as np

from scrubgym.corruptions.events.base import LabelIncident
from scrubgym.events.schema import EventSchema
from scrubgym.events.table import Events, listed


@dataclass(frozen=True)
class MergedCodes(LabelIncident):
    """A failed join gives every row the first code of a label that is looked up."""

    kind = "merged_codes"
    witness = "The master table."
    cause = "the join to the master data was given a default"

    @classmethod
    def variants(cls, schema: EventSchema) -> Iterator[Self]:
        yield from (cls(label.name) for label in schema.labels if label.master)

    def describe(self) -> str:
        return f"`{self.label}` fell back to its first code, whatever the master table says"

    def apply(self, events: Events) -> Events:
        return events.with_columns({self.label: np.zeros_like(events[self.label])})

    def undo(self, events: Events) -> Events:
        return events.with_columns({self.label: events[listed(self.label)]})
