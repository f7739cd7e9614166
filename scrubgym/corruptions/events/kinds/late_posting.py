from collections.abc import Iterator
from dataclasses import dataclass
from typing import Self

from scrubgym.corruptions.events.base import Incident
from scrubgym.events.schema import SECONDS_IN_DAY, EventSchema
from scrubgym.events.table import Events


@dataclass(frozen=True)
class LatePosting(Incident):
    """Rows carry the date on which they were loaded, some days after they happened."""

    kind = "late_posting"
    witness = "The controls, which have the same totals some days earlier."
    cause = "the load schedule was changed"

    days: int

    @classmethod
    def variants(cls, schema: EventSchema) -> Iterator[Self]:
        yield from map(cls, (1, 2, 3) if schema.period_days == 1 else ())

    def describe(self) -> str:
        return f"rows were dated {self.days} day{'s' * (self.days > 1)} late"

    def apply(self, events: Events) -> Events:
        return events.shifted(self.days * SECONDS_IN_DAY)

    def undo(self, events: Events) -> Events:
        return events.shifted(-self.days * SECONDS_IN_DAY)
