from collections.abc import Iterator
from dataclasses import dataclass
from itertools import pairwise
from typing import Self

import numpy as np

from scrubgym.corruptions.events.base import LabelIncident
from scrubgym.events.schema import EventSchema
from scrubgym.events.table import Events

_MAX_CODES = 12


@dataclass(frozen=True)
class SwappedCodes(LabelIncident):
    """Two neighbouring codes of a label are each written for the other."""

    kind = "swapped_codes"
    witness = "A control by that label, in which one group gains what the other loses."
    cause = "a code table was edited by hand"

    values: tuple[str, str]

    @classmethod
    def variants(cls, schema: EventSchema) -> Iterator[Self]:
        for label in schema.labels:
            if label.master is None and len(label.values) <= _MAX_CODES:
                yield from (cls(label.name, pair) for pair in pairwise(label.values))

    def describe(self) -> str:
        return f"{' and '.join(self.values)} were swapped in `{self.label}`"

    def apply(self, events: Events) -> Events:
        first, second = map(events.texts[self.label].index, self.values)
        codes = events[self.label]
        swapped = np.where(codes == first, second, np.where(codes == second, first, codes))
        return events.with_columns({self.label: swapped})

    def undo(self, events: Events) -> Events:
        return self.apply(events)
