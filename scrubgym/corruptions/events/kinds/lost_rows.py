from collections.abc import Iterator
from dataclasses import dataclass
from typing import Self

import numpy as np

from scrubgym.corruptions.events.base import Incident
from scrubgym.events.schema import EventSchema
from scrubgym.events.table import Events, Mask


@dataclass(frozen=True)
class LostRows(Incident):
    """The loader rejects good rows."""

    kind = "lost_rows"
    witness = "The controls, and the file of rejected rows."
    cause = "the loader's validation was tightened"
    lookalike = "the service was suspended, so everything booked was cancelled and rightly rejected"

    @classmethod
    def variants(cls, schema: EventSchema) -> Iterator[Self]:
        yield cls()

    def describe(self) -> str:
        return "good rows were rejected by the loader"

    def apply(self, events: Events) -> Events:
        return events.with_present(np.zeros(len(events), np.bool_))

    def undo(self, events: Events) -> Events:
        return events.with_present(np.ones(len(events), np.bool_))

    def possible(self, events: Events, undone: Events) -> Mask:
        return ~events.present

    def shows_in_rows(self, schema: EventSchema) -> bool:
        return True
