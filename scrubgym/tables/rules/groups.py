"""The groups and series that rows form, for rules that compare one row with others."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from scrubgym.tables.table import Indices, Mask, Table, factorized
from scrubgym.tables.text import listed


def group_numbers(table: Table, names: Sequence[str]) -> Indices:
    """Number the groups of rows that agree on these columns. With no columns, there is one."""
    numbers = np.zeros(len(table), np.int64)
    for name in names:
        distinct, places = factorized(table[name])
        numbers = np.unique(numbers * len(distinct) + places, return_inverse=True)[1]
    return numbers


def in_backticks(names: Sequence[str]) -> str:
    return listed(f"`{name}`" for name in names)


def down_the_rows(within: Sequence[str]) -> str:
    """Return the words that start a sentence about each group, or about the whole table."""
    return f"Down the rows of each {in_backticks(within)}" if within else "Down the rows"


@dataclass(frozen=True)
class Neighbourhood:
    """Which rows witness one another: those whose positions are at most `reach` apart."""

    positions: Indices
    reach: int

    def around(self, rows: Indices) -> Indices:
        """Return these rows and all their witnesses."""
        near = self.positions[rows][:, None] + np.arange(-self.reach, self.reach + 1)
        return np.flatnonzero(np.isin(self.positions, near))

    def apart(self, rows: Indices) -> Mask:
        """Choose among these rows, the first ones first, so that none witnesses another."""
        taken: set[int] = set()
        chosen = np.zeros(len(rows), np.bool_)
        for index, position in enumerate(self.positions[rows].tolist()):
            if position not in taken:
                taken.update(range(position - self.reach, position + self.reach + 1))
                chosen[index] = True
        return chosen


@dataclass(frozen=True)
class Series:
    """A table's rows, group by group, in the order in which the table has them."""

    groups: Indices

    @cached_property
    def order(self) -> Indices:
        return np.argsort(self.groups, kind="stable")

    @cached_property
    def previous(self) -> Indices:
        """For each row, the row before it in its group, or -1."""
        return self._linked(self.order[1:], self.order[:-1])

    @cached_property
    def next(self) -> Indices:
        """For each row, the row after it in its group, or -1."""
        return self._linked(self.order[:-1], self.order[1:])

    def before(self, values: NDArray[np.float64], first: float = np.nan) -> NDArray[np.float64]:
        """Return each row's previous value. A group's first row gets `first`."""
        return np.append(values, first)[self.previous]

    def after(self, values: NDArray[np.float64]) -> NDArray[np.float64]:
        """Return each row's next value, and NaN for a group's last row."""
        return np.append(values, np.nan)[self.next]

    def running_total(self, values: NDArray[np.float64]) -> NDArray[np.float64]:
        """Return each row's value plus those before it in its group."""
        ordered = values[self.order]
        sums, starts = np.cumsum(ordered), self.previous[self.order] < 0
        totals = np.empty(len(values))
        totals[self.order] = sums - (sums - ordered)[starts][np.cumsum(starts) - 1]
        return totals

    def longest_runs(self, broken: Mask) -> Mask:
        """Choose each group's longest run of rows that has no broken row after its first."""
        runs = np.empty(len(broken), np.int64)
        runs[self.order] = np.cumsum((broken | (self.previous < 0))[self.order])
        shortest_first = np.argsort(np.bincount(runs)[runs], kind="stable")
        longest = np.zeros(len(broken), np.int64)
        longest[self.groups[shortest_first]] = runs[shortest_first]  # The last write wins.
        chosen: Mask = runs == longest[self.groups]
        return chosen

    def neighbourhood(self, reach: int) -> Neighbourhood:
        positions = np.empty(len(self.groups), np.int64)
        positions[self.order] = np.arange(len(positions))
        return Neighbourhood(positions + reach * self.groups, reach)

    def _linked(self, rows: Indices, others: Indices) -> Indices:
        linked = np.full(len(self.groups), -1)
        linked[rows] = np.where(self.groups[rows] == self.groups[others], others, -1)
        return linked
