from collections.abc import Iterator
from dataclasses import dataclass
from typing import Self

from scrubgym.corruptions.events.base import BatchShuffle
from scrubgym.events.schema import EventSchema
from scrubgym.events.table import Events, Indices


@dataclass(frozen=True)
class SlippedColumn(BatchShuffle):
    """An amount slips by a row within each batch, and the one at the end wraps round."""

    kind = "slipped_column"
    witness = "The controls that cut across the batches."
    cause = "amounts are now attached to the batch files by row number"

    down: int

    @classmethod
    def variants(cls, schema: EventSchema) -> Iterator[Self]:
        columns = [name for name in cls.movable(schema) if name in schema.amount]
        yield from (cls(column, down) for column in columns for down in (1, -1))

    def describe(self) -> str:
        way = "down" if self.down > 0 else "up"
        return f"`{self.column}` slipped {way} by one row within each batch"

    def source(self, rank: Indices, size: Indices, batches: Events) -> Indices:
        return (rank - self.down) % size
