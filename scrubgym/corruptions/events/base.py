"""The base classes of incidents."""

from abc import ABC, abstractmethod
from collections.abc import Iterator
from dataclasses import dataclass
from typing import ClassVar, Self

import numpy as np

from scrubgym.corruptions.kind import Kind
from scrubgym.events.schema import EventSchema
from scrubgym.events.table import Array, Events, Indices, Mask


class Incident(Kind, ABC):
    """What a fault does to the rows that it hits. Its scope and window are drawn apart from it.

    A kind is a frozen dataclass whose fields are its parameters, such as a column and a factor.
    """

    family = "warehouse"
    cause: ClassVar[str]
    """The change that a change log would record on the day when the incident began."""
    lookalike: ClassVar[str | None] = None
    """A real event that leaves the same rows, in words. With one, it may be a true anomaly."""

    @classmethod
    @abstractmethod
    def variants(cls, schema: EventSchema) -> Iterator[Self]:
        """Every form that this kind can take in a table. The reference solver tries them all."""

    @abstractmethod
    def describe(self) -> str:
        """What was done to the rows, as a clause."""

    @abstractmethod
    def apply(self, events: Events) -> Events:
        """Corrupts all the given rows, keeping their positions. New rows come after them."""

    @abstractmethod
    def undo(self, events: Events) -> Events:
        """Repairs every row as if it had been hit. A row that was added is marked not present."""

    def possible(self, events: Events, undone: Events) -> Mask:
        """Which rows could have been hit. One that could not rules out any scope that holds it."""
        return undone.in_range() & (undone.in_export | ~undone.present)

    def scope_labels(self, schema: EventSchema) -> tuple[str, ...]:
        """The labels that a scope may name. The incident must not change them."""
        return tuple(schema.label)

    def shows_in_rows(self, schema: EventSchema) -> bool:
        """Whether the rows and the master tables give it away without the controls."""
        return False


@dataclass(frozen=True)
class AmountIncident(Incident):
    """An incident in one amount. The amounts that are derived from it follow."""

    column: str

    @abstractmethod
    def wrong(self, values: Array, events: Events) -> Array:
        """The column as the incident leaves it."""

    @abstractmethod
    def right(self, values: Array, events: Events) -> Array:
        """The column as it was, supposing that every row was hit."""

    def apply(self, events: Events) -> Events:
        return events.with_amounts({self.column: self.wrong(events[self.column], events)})

    def undo(self, events: Events) -> Events:
        return events.with_amounts({self.column: self.right(events[self.column], events)})

    def shows_in_rows(self, schema: EventSchema) -> bool:
        return schema.amount[self.column].master is not None


@dataclass(frozen=True)
class ScaledAmount(AmountIncident):
    factor: float

    def wrong(self, values: Array, events: Events) -> Array:
        return values * self.factor

    def right(self, values: Array, events: Events) -> Array:
        return values / self.factor


@dataclass(frozen=True)
class BatchIncident(Incident):
    """An incident that mixes up one column within each batch: a recorder's rows in one period."""

    column: str

    def scope_labels(self, schema: EventSchema) -> tuple[str, ...]:
        return tuple(name for name in schema.recorder_labels if name != self.column)


@dataclass(frozen=True)
class BatchShuffle(BatchIncident):
    """An incident that moves a column's values between the rows of each batch."""

    @staticmethod
    def movable(schema: EventSchema) -> list[str]:
        """The amounts and labels that can move without contradicting their rows."""
        amounts = [amount.name for amount in schema.inputs if not amount.negative_for]
        labels = [label.name for label in schema.labels if label.master is None]
        return [*amounts, *labels] if schema.recorder else []

    @abstractmethod
    def source(self, rank: Indices, size: Indices, batches: Events) -> Indices:
        """The rank of the row from which each row takes its value. All are in order of batch."""

    def apply(self, events: Events) -> Events:
        return self._moved(events, self._sources(events))

    def undo(self, events: Events) -> Events:
        destinations = np.empty(len(events), np.int64)
        destinations[self._sources(events)] = np.arange(len(events))
        return self._moved(events, destinations)

    def shows_in_rows(self, schema: EventSchema) -> bool:
        amount = schema.amount.get(self.column)
        return amount is not None and amount.master is not None

    def _sources(self, events: Events) -> Indices:
        order, rank, size = events.batches
        sources = np.empty_like(order)
        source = self.source(rank, size, events.by_batch)
        sources[order] = order[np.arange(len(order)) - rank + source]
        return sources

    def _moved(self, events: Events, sources: Indices) -> Events:
        moved = {self.column: events[self.column][sources]}
        is_amount = self.column in events.schema.amount
        return events.with_amounts(moved) if is_amount else events.with_columns(moved)


@dataclass(frozen=True)
class LabelIncident(Incident):
    label: str

    def scope_labels(self, schema: EventSchema) -> tuple[str, ...]:
        return tuple(name for name in schema.label if name != self.label)

    def shows_in_rows(self, schema: EventSchema) -> bool:
        return schema.label[self.label].master is not None


@dataclass(frozen=True)
class RepeatedRows(Incident):
    """An incident that leaves `copies` identical rows where there was one."""

    copies: int

    def apply(self, events: Events) -> Events:
        return events.take(np.tile(np.arange(len(events)), self.copies))

    def undo(self, events: Events) -> Events:
        # A real repeat was copied too, so a share of the identical rows stays, and not just one.
        order, rank, size = events.copies
        keep = np.empty(len(events), np.bool_)
        keep[order] = rank * self.copies < size
        return events.with_present(events.present & keep)

    def possible(self, events: Events, undone: Events) -> Mask:
        order, _, size = events.copies
        whole = np.empty(len(events), np.bool_)
        whole[order] = size % self.copies == 0
        return whole

    def shows_in_rows(self, schema: EventSchema) -> bool:
        return schema.has_clock
