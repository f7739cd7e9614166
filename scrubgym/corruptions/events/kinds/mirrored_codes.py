from collections.abc import Iterator
from dataclasses import dataclass
from typing import Self

from scrubgym.corruptions.events.base import LabelIncident
from scrubgym.events.schema import EventSchema
from scrubgym.events.table import Events


@dataclass(frozen=True)
class MirroredCodes(LabelIncident):
    """The codes of a label are looked up in a list that is sorted the other way."""

    kind = "mirrored_codes"
    witness = "A control by that label, and the order of the codes in the data dictionary."
    cause = "the list of codes was sorted differently"

    @classmethod
    def variants(cls, schema: EventSchema) -> Iterator[Self]:
        for label in schema.labels:
            if label.master is None and len(label.values) > 2:
                yield cls(label.name)

    def describe(self) -> str:
        return f"each `{self.label}` was read from the other end of the list of codes"

    def apply(self, events: Events) -> Events:
        last = len(events.texts[self.label]) - 1
        return events.with_columns({self.label: last - events[self.label]})

    def undo(self, events: Events) -> Events:
        return self.apply(events)
