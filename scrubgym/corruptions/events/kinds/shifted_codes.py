from collections.abc import Iterator
from dataclasses import dataclass
from typing import Self

from scrubgym.corruptions.events.base import LabelIncident
from scrubgym.events.schema import EventSchema
from scrubgym.events.table import Events


@dataclass(frozen=True)
class ShiftedCodes(LabelIncident):
    """Each code of a label is read as the next in its list, and the last as the first."""

    kind = "shifted_codes"
    witness = "A control by that label, and the order of the codes in the data dictionary."
    cause = "the reference codes were renumbered"

    @classmethod
    def variants(cls, schema: EventSchema) -> Iterator[Self]:
        for label in schema.labels:
            if label.master is None and len(label.values) > 2:
                yield cls(label.name)

    def describe(self) -> str:
        return f"each `{self.label}` was read as the next one in the list of codes"

    def apply(self, events: Events) -> Events:
        return self._shifted(events, 1)

    def undo(self, events: Events) -> Events:
        return self._shifted(events, -1)

    def _shifted(self, events: Events, by: int) -> Events:
        codes = (events[self.label] + by) % len(events.texts[self.label])
        return events.with_columns({self.label: codes})
