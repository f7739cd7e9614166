from collections.abc import Iterator
from dataclasses import dataclass
from typing import Self

from scrubgym.corruptions.events.base import BatchShuffle
from scrubgym.events.schema import EventSchema
from scrubgym.events.table import Events, Indices


@dataclass(frozen=True)
class SwappedPages(BatchShuffle):
    """One column is fetched in two pages for each batch, and the second arrives first."""

    kind = "swapped_pages"
    witness = "The controls that cut across the batches."
    cause = "the two halves of each batch are now fetched from one source system at the same time"

    longer: int
    """Which page has the odd row: 1 or 2."""

    @classmethod
    def variants(cls, schema: EventSchema) -> Iterator[Self]:
        yield from (cls(column, longer) for column in cls.movable(schema) for longer in (1, 2))

    def describe(self) -> str:
        return f"the halves of each batch changed places in `{self.column}`"

    def source(self, rank: Indices, size: Indices, batches: Events) -> Indices:
        return (rank + (size + 2 - self.longer) // 2) % size
