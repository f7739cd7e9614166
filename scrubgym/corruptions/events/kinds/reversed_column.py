from collections.abc import Iterator
from dataclasses import dataclass
from typing import Self

from scrubgym.corruptions.events.base import BatchShuffle
from scrubgym.events.schema import EventSchema
from scrubgym.events.table import Events, Indices


@dataclass(frozen=True)
class ReversedColumn(BatchShuffle):
    """One column comes newest first within each batch, and is joined to rows that do not."""

    kind = "reversed_column"
    witness = "The controls that cut across the batches."
    cause = "one of the source systems now lists its records newest first"

    @classmethod
    def variants(cls, schema: EventSchema) -> Iterator[Self]:
        yield from map(cls, cls.movable(schema))

    def describe(self) -> str:
        return f"`{self.column}` was in reverse order within each batch"

    def source(self, rank: Indices, size: Indices, batches: Events) -> Indices:
        return size - 1 - rank
