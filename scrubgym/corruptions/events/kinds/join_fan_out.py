from collections.abc import Iterator
from dataclasses import dataclass
from typing import Self

from scrubgym.corruptions.events.base import RepeatedRows
from scrubgym.events.schema import EventSchema


@dataclass(frozen=True)
class JoinFanOut(RepeatedRows):
    """A join matches several rows, and repeats each event for all of them."""

    kind = "join_fan_out"
    witness = "The controls, and every row being there the same number of times."
    cause = "a new table was joined into the model"

    @classmethod
    def variants(cls, schema: EventSchema) -> Iterator[Self]:
        yield from map(cls, (3, 4))

    def describe(self) -> str:
        return f"a join left {self.copies} copies of each row"
