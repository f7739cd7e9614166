from collections.abc import Iterator
from dataclasses import dataclass
from typing import Self

from scrubgym.corruptions.events.base import Incident
from scrubgym.events.schema import SECONDS_IN_HOUR, EventSchema
from scrubgym.events.table import Events

_OFFSETS = (-8, -5, -1, 1, 2, 8)


@dataclass(frozen=True)
class LocalTime(Incident):
    """Times are written in another time zone."""

    kind = "local_time"
    witness = "A control by the hour."
    cause = "the server was moved to another region"

    hours: int

    @classmethod
    def variants(cls, schema: EventSchema) -> Iterator[Self]:
        if schema.has_clock:
            yield from map(cls, _OFFSETS)

    def describe(self) -> str:
        return f"times were written at an offset of {self.hours:+} hours"

    def apply(self, events: Events) -> Events:
        return events.shifted(self.hours * SECONDS_IN_HOUR)

    def undo(self, events: Events) -> Events:
        return events.shifted(-self.hours * SECONDS_IN_HOUR)
