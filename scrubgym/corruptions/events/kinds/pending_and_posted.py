from collections.abc import Iterator
from dataclasses import dataclass
from typing import Self

import numpy as np

from scrubgym.corruptions.events.base import Incident
from scrubgym.events.schema import SECONDS_IN_DAY, EventSchema
from scrubgym.events.table import Events


@dataclass(frozen=True)
class PendingAndPosted(Incident):
    """An event is kept both as it happened and as it was posted, some days later."""

    kind = "pending_and_posted"
    witness = "The controls, and the earlier row that is the same in all but its date."
    cause = "settled records were added to the feed"
    lookalike = "standing orders were trialled, so the same orders really recurred days apart"

    days: int

    @classmethod
    def variants(cls, schema: EventSchema) -> Iterator[Self]:
        yield from map(cls, (1, 2, 3))

    def describe(self) -> str:
        return f"rows were kept again with a date {self.days} day{'s' * (self.days > 1)} later"

    def apply(self, events: Events) -> Events:
        return events.joined(events.shifted(self.days * SECONDS_IN_DAY))

    def undo(self, events: Events) -> Events:
        earlier = events.shifted(-self.days * SECONDS_IN_DAY).fingerprints
        posted = np.isin(earlier, events.fingerprints[events.present])
        return events.with_present(events.present & ~posted)

    def shows_in_rows(self, schema: EventSchema) -> bool:
        return schema.has_clock
