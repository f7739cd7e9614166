"""A table of events in memory."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from scrubgym.events.schema import HOUR, SECONDS_IN_DAY, SECONDS_IN_HOUR, EventSchema

Array = NDArray[Any]
Mask = NDArray[np.bool_]
Indices = NDArray[np.int64]
Runs = tuple[Indices, Indices, Indices]
"""Rows in groups, as `runs` gives them."""

TOLERANCE = 0.01
"""Two amounts count as the same when they differ by at most this share."""
_MIXER = np.uint64(0x9E3779B97F4A7C15)


def listed(name: str) -> str:
    """Names the extra column that holds what the master table gives for a column."""
    return f"{name} [listed]"


def superseded(name: str) -> str:
    """Names the extra column that holds the master table's version before the listed one."""
    return f"{name} [superseded]"


@dataclass(frozen=True, eq=False)
class Events:
    """Times are seconds, amounts are floats with NaN for empty, and all else is integer codes.

    Events are never changed in place. New ones share the arrays of the columns that stayed.
    """

    schema: EventSchema
    columns: Mapping[str, Array]
    present: Mask
    """False for a row that is not in the table, such as one that the loader rejected."""
    texts: Mapping[str, tuple[str, ...]]
    """The values that the codes of each text column stand for."""

    def __len__(self) -> int:
        return len(self.present)

    def __getitem__(self, name: str) -> Array:
        if name == HOUR and name not in self.columns:
            return self.time % SECONDS_IN_DAY // SECONDS_IN_HOUR
        return self.columns[name]

    @property
    def time(self) -> Indices:
        """Seconds since 1970."""
        return self.columns[self.schema.time]

    @cached_property
    def period(self) -> Indices:
        """The day or week of each row, from 0. It is out of range for a time outside the export."""
        schema = self.schema
        return (self.time - schema.start_seconds) // (schema.period_days * SECONDS_IN_DAY)

    @cached_property
    def in_export(self) -> Mask:
        """Which rows fall within the export's dates."""
        return (self.period >= 0) & (self.period < self.schema.periods)

    def take(self, rows: Mask | Indices) -> "Events":
        """The chosen rows."""
        columns = {name: values[rows] for name, values in self.columns.items()}
        return replace(self, columns=columns, present=self.present[rows])

    def joined(self, more: "Events") -> "Events":
        """These rows, and then those."""
        columns = {name: np.concatenate([self[name], more[name]]) for name in self.columns}
        return replace(self, columns=columns, present=np.concatenate([self.present, more.present]))

    def overwritten(self, rows: Indices, new: "Events") -> "Events":
        """These events with the rows at the given positions replaced by `new`."""

        def written(old: Array, values: Array) -> Array:
            copy = old.copy()
            copy[rows] = values
            return copy

        columns = {name: written(old, new[name]) for name, old in self.columns.items()}
        return replace(self, columns=columns, present=written(self.present, new.present))

    def with_columns(self, changed: Mapping[str, Array]) -> "Events":
        """Replaces columns, and derives nothing."""
        return replace(self, columns={**self.columns, **changed})

    def with_present(self, present: Mask) -> "Events":
        """Drops rows or puts them back, without moving any."""
        return replace(self, present=present)

    def with_amounts(self, changed: Mapping[str, Array]) -> "Events":
        """Rounds the new amounts, and works out the derived ones again so that rows add up."""
        columns = dict(self.columns)
        for amount in self.schema.amounts:
            if amount.expression:
                values = amount.expression.evaluate(columns)
            elif amount.name in changed:
                values = changed[amount.name]
            else:
                continue
            columns[amount.name] = values.round(amount.decimals) + 0.0  # -0.0 becomes 0.0.
        return replace(self, columns=columns)

    def shifted(self, seconds: int) -> "Events":
        """Moves every time."""
        return self.with_columns({self.schema.time: self.time + seconds})

    def in_range(self) -> Mask:
        """Which rows have every amount within its column's bounds."""
        valid = np.ones(len(self), np.bool_)
        for amount in self.schema.amounts:
            values = self[amount.name]
            if amount.min is not None:
                valid &= ~(values < amount.min)
            if amount.max is not None:
                valid &= ~(values > amount.max)
        return valid

    def differs_from(self, other: "Events", tolerance: float = TOLERANCE) -> Mask:
        """Which rows differ from the row at the same position, by more than the tolerance."""
        differs = np.zeros(len(self), np.bool_)
        for name in self.schema.content:
            ours, theirs = self[name], other[name]
            if ours is theirs:
                continue
            if amount := self.schema.amount.get(name):
                allowed = np.maximum(tolerance * np.abs(theirs), 0.5 * 10.0**-amount.decimals)
                differs |= (np.abs(ours - theirs) > allowed) | (np.isnan(ours) != np.isnan(theirs))
            else:
                differs |= ours != theirs
        differs &= self.present
        differs |= self.present != other.present
        return differs

    @cached_property
    def fingerprints(self) -> NDArray[np.uint64]:
        """A hash for each row, equal for rows that are the same but for their ids."""
        hashes = np.zeros(len(self), np.uint64)
        for name in self.schema.content:
            hashes = (hashes ^ (hashes >> np.uint64(29)) ^ self[name].view(np.uint64)) * _MIXER
        return hashes

    @cached_property
    def copies(self) -> Runs:
        """The sets of identical rows."""
        return runs(self.fingerprints + ~self.present)

    @cached_property
    def batches(self) -> Runs:
        """Each recorder's rows of each period. The rows that are not present form one batch."""
        assert self.schema.recorder is not None
        keys = self[self.schema.recorder] * 2**32 + self.period
        return runs(np.where(self.present, keys, np.iinfo(np.int64).min))

    @cached_property
    def by_batch(self) -> "Events":
        """The rows in the order of `batches`."""
        return self.take(self.batches[0])


def runs(keys: Array) -> Runs:
    """Groups the rows by key, keeping their order within a group.

    Returns the order that does so, and for each place in that order, the row's rank in its group
    and the group's size.
    """
    order = np.argsort(keys, kind="stable")
    ordered = keys[order]
    starts = np.flatnonzero(np.append(len(keys) > 0, ordered[1:] != ordered[:-1]))
    sizes = np.diff(starts, append=len(keys))
    return order, np.arange(len(keys)) - np.repeat(starts, sizes), np.repeat(sizes, sizes)
