from collections.abc import Iterator
from dataclasses import dataclass
from typing import Self

import numpy as np

from scrubgym.corruptions.events.base import Incident
from scrubgym.events.schema import SECONDS_IN_DAY, SECONDS_IN_HOUR, EventSchema
from scrubgym.events.table import Events


@dataclass(frozen=True)
class HourMinuteSwap(Incident):
    """The hour and the minute change places, wherever that gives a time."""

    kind = "hour_minute_swap"
    witness = "A control by the hour."
    cause = "the pattern that reads times of day was rewritten"

    @classmethod
    def variants(cls, schema: EventSchema) -> Iterator[Self]:
        if schema.has_clock:
            yield cls()

    def describe(self) -> str:
        return "hour and minute changed places"

    def apply(self, events: Events) -> Events:
        hour, minute = np.divmod(events.time % SECONDS_IN_DAY // 60, 60)
        shift = np.where(minute < 24, (minute - hour) * (SECONDS_IN_HOUR - 60), 0)
        return events.with_columns({events.schema.time: events.time + shift})

    def undo(self, events: Events) -> Events:
        return self.apply(events)
