from collections.abc import Iterator
from dataclasses import dataclass
from typing import Self

import numpy as np

from scrubgym.corruptions.events.base import BatchShuffle
from scrubgym.events.schema import EventSchema
from scrubgym.events.table import Events, Indices


@dataclass(frozen=True)
class SortedColumn(BatchShuffle):
    """One column comes sorted by a label within each batch, and is joined to rows that are not."""

    kind = "sorted_column"
    witness = "The controls that cut across the batches, and the order of the label's codes."
    cause = "one of the source systems now groups its records by a code before it sends them"

    by: str

    @classmethod
    def variants(cls, schema: EventSchema) -> Iterator[Self]:
        labels = [label.name for label in schema.labels if label.name not in schema.recorder_labels]
        for column in cls.movable(schema):
            yield from (cls(column, by) for by in labels if by != column)

    def describe(self) -> str:
        return f"`{self.column}` was in the order of `{self.by}` within each batch"

    def source(self, rank: Indices, size: Indices, batches: Events) -> Indices:
        first = np.arange(len(rank)) - rank
        return np.lexsort((batches[self.by], first)) - first
