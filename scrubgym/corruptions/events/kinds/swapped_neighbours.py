from collections.abc import Iterator
from dataclasses import dataclass
from typing import Self

import numpy as np

from scrubgym.corruptions.events.base import BatchShuffle
from scrubgym.events.schema import EventSchema
from scrubgym.events.table import Events, Indices


@dataclass(frozen=True)
class SwappedNeighbours(BatchShuffle):
    """One column's values change places two by two within each batch."""

    kind = "swapped_neighbours"
    witness = "The controls that cut across the batches."
    cause = "two workers now take alternate records from one of the source systems"

    @classmethod
    def variants(cls, schema: EventSchema) -> Iterator[Self]:
        yield from map(cls, cls.movable(schema))

    def describe(self) -> str:
        return f"`{self.column}` changed places between each two rows of each batch"

    def source(self, rank: Indices, size: Indices, batches: Events) -> Indices:
        partner: Indices = np.minimum(rank ^ 1, size - 1)
        return partner
