from collections.abc import Iterator
from dataclasses import dataclass
from typing import Self

from scrubgym.corruptions.events.base import Incident
from scrubgym.events.schema import SECONDS_IN_DAY, SECONDS_IN_HOUR, EventSchema
from scrubgym.events.table import Events


@dataclass(frozen=True)
class AmPmSwap(Incident):
    """Morning and afternoon change places, and the date stays."""

    kind = "am_pm_swap"
    witness = "A control by the hour."
    cause = "the feed was moved to a 12-hour clock"

    @classmethod
    def variants(cls, schema: EventSchema) -> Iterator[Self]:
        if schema.has_clock:
            yield cls()

    def describe(self) -> str:
        return "a.m. and p.m. changed places"

    def apply(self, events: Events) -> Events:
        clock = events.time % SECONDS_IN_DAY
        swapped = (clock + 12 * SECONDS_IN_HOUR) % SECONDS_IN_DAY
        return events.with_columns({events.schema.time: events.time - clock + swapped})

    def undo(self, events: Events) -> Events:
        return self.apply(events)
