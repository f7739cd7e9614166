from collections.abc import Iterator
from dataclasses import dataclass
from typing import Self

from scrubgym.corruptions.events.base import BatchShuffle
from scrubgym.events.schema import EventSchema
from scrubgym.events.table import Indices


@dataclass(frozen=True)
class SlippedColumn(BatchShuffle):
    """An amount slips down a row within each batch, and the last one wraps round to the top."""

    kind = "slipped_column"
    witness = "The controls that cut across the batches."
    cause = "amounts are now attached to the batch files by row number"

    @classmethod
    def variants(cls, schema: EventSchema) -> Iterator[Self]:
        if schema.recorder:
            yield from (cls(amount.name) for amount in schema.inputs if not amount.negative_for)

    def describe(self) -> str:
        return f"`{self.column}` slipped down by one row within each batch"

    def source(self, rank: Indices, size: Indices) -> Indices:
        return (rank - 1) % size
