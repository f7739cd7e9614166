from collections.abc import Iterator
from dataclasses import dataclass
from typing import Self

import numpy as np

from scrubgym.corruptions.events.base import Incident
from scrubgym.events.schema import SECONDS_IN_DAY, EventSchema
from scrubgym.events.table import Events


@dataclass(frozen=True)
class DayMonthSwap(Incident):
    """The day and the month change places, wherever that gives a date."""

    kind = "day_month_swap"
    witness = "The controls, which miss the rows on the days that they left."
    cause = "the locale of the importer was changed"

    @classmethod
    def variants(cls, schema: EventSchema) -> Iterator[Self]:
        yield cls()

    def describe(self) -> str:
        return "day and month changed places"

    def apply(self, events: Events) -> Events:
        date = (events.time // SECONDS_IN_DAY).astype("datetime64[D]")
        year, month = date.astype("datetime64[Y]"), date.astype("datetime64[M]")
        months, days = (month - year).astype(np.int64), (date - month).astype(np.int64)
        swapped = (year.astype("datetime64[M]") + days).astype("datetime64[D]") + months
        shift = np.where(days < 12, (swapped - date).astype(np.int64), 0)
        return events.with_columns({events.schema.time: events.time + shift * SECONDS_IN_DAY})

    def undo(self, events: Events) -> Events:
        return self.apply(events)

    def shows_in_rows(self, schema: EventSchema) -> bool:
        return True
