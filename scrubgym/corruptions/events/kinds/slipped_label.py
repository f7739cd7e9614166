from collections.abc import Iterator
from dataclasses import dataclass
from typing import Self

from scrubgym.corruptions.events.base import BatchShuffle
from scrubgym.events.schema import EventSchema
from scrubgym.events.table import Indices


@dataclass(frozen=True)
class SlippedLabel(BatchShuffle):
    """A label slips down a row within each batch, and the last one wraps round to the top."""

    kind = "slipped_label"
    witness = "A control by that label, whose errors add up to nothing on each day."
    cause = "codes are now attached to the batch files by row number"

    @classmethod
    def variants(cls, schema: EventSchema) -> Iterator[Self]:
        if schema.recorder:
            yield from (cls(label.name) for label in schema.labels if label.master is None)

    def describe(self) -> str:
        return f"`{self.column}` slipped down by one row within each batch"

    def source(self, rank: Indices, size: Indices) -> Indices:
        return (rank - 1) % size
