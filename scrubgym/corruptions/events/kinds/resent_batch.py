from collections.abc import Iterator
from dataclasses import dataclass
from typing import Self

from scrubgym.corruptions.events.base import RepeatedRows
from scrubgym.events.schema import EventSchema


@dataclass(frozen=True)
class ResentBatch(RepeatedRows):
    """A batch is sent again, and loaded under new ids."""

    kind = "resent_batch"
    witness = "The controls, and every row of the batch having a twin."
    cause = "retries were switched on for the upload"
    lookalike = "everything was ordered in pairs for an event, and both rows of each pair are real"

    @classmethod
    def variants(cls, schema: EventSchema) -> Iterator[Self]:
        yield cls(2)

    def describe(self) -> str:
        return "rows were loaded twice"
