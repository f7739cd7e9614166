from collections.abc import Iterator
from dataclasses import dataclass
from typing import Self

import numpy as np

from scrubgym.corruptions.events.base import BatchShuffle
from scrubgym.events.schema import EventSchema
from scrubgym.events.table import Events, Indices


@dataclass(frozen=True)
class TextOrder(BatchShuffle):
    """One column is sorted by its line numbers as text, so that 10 comes before 2."""

    kind = "text_order"
    witness = "The controls that cut across the batches, on days with a long batch."
    cause = "one of the source systems now stores its line numbers as text"

    first_line: int

    @classmethod
    def variants(cls, schema: EventSchema) -> Iterator[Self]:
        yield from (cls(column, first) for column in cls.movable(schema) for first in (1, 0))

    def describe(self) -> str:
        return f"`{self.column}` was sorted by line number as text within each batch"

    def source(self, rank: Indices, size: Indices, batches: Events) -> Indices:
        lines = np.arange(rank.max(initial=0) + 1) + self.first_line
        place_as_text = np.argsort(np.argsort(lines.astype(str)))
        first = np.arange(len(rank)) - rank
        return np.lexsort((place_as_text[rank], first)) - first
