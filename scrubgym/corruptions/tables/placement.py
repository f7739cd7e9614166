"""Chooses the rows that get faults, independently of the kind of corruption."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Literal

import numpy as np
from numpy.typing import NDArray

from scrubgym.core.streams import Stream
from scrubgym.corruptions.tables.base import Candidates, TableCorruption
from scrubgym.corruptions.tables.damage import Damage
from scrubgym.tables.table import Indices, Mask, floats

Where = Literal["random", "by_value", "by_column", "bursts", "stacked"]

_BIAS = 5.0
"""The favoured end of a column is e ** _BIAS times as likely to be hit as the other."""
_BURST = 6
_MAX_ROWS_TO_SORT = 2000


@dataclass(frozen=True)
class Injection:
    corruption: TableCorruption
    at: str | None
    count: int
    where: Where = "random"
    by: str | None = None
    """The column that the faults depend on, for `by_column`. If it is None, one is drawn."""

    def apply(self, damage: Damage, rng: Stream) -> int:
        open_rows = damage.open_rows(self.corruption.mark(), self.at)
        if self.where == "random" and len(open_rows) > _MAX_ROWS_TO_SORT:
            candidates = _shuffled(open_rows, self.count, rng.numpy)
        else:
            candidates = iter([self._weighted_order(damage, open_rows, rng)])
        return self.corruption.inject(damage, self.at, Candidates(candidates), self.count, rng)

    def _weighted_order(self, damage: Damage, open_rows: Mask, rng: Stream) -> Indices:
        """Return every row that the corruption may change, in a weighted random order."""
        size = len(damage.clean)
        turn = rng.numpy.exponential(size=size)
        match self.where:
            case "stacked":
                open_rows = damage.stackable_rows(str(self.at))
            case "bursts":
                starts = rng.numpy.random(size) < 1 / _BURST
                turn = turn[np.cumsum(starts) % size]
            case "by_value" | "by_column":
                others = [name for name in damage.clean.columns if name != self.at]
                own = self.at if self.where == "by_value" or not others else None
                turn /= np.exp(_BIAS * _ranks(damage, own or self.by or rng.choice(others), rng))
        order = np.argsort(turn, kind="stable")
        return order[open_rows[order]]


def _shuffled(open_rows: Mask, wanted: int, rng: np.random.Generator) -> Iterator[Indices]:
    """Yield a small random sample of the open rows, and then the rest in random order.

    Most rows accept a fault, so the rest of a large table seldom has to be shuffled.
    """
    first = rng.choice(len(open_rows), min(len(open_rows), 2 * wanted), replace=False)
    yield first[open_rows[first]]
    open_rows[first] = False
    yield rng.permutation(np.flatnonzero(open_rows))


def _ranks(damage: Damage, name: str, rng: Stream) -> NDArray[np.float64]:
    """Rank each row from 0 to 1. Large numbers and late dates rank high, and labels at random."""
    column, cells = damage.rules[name], damage.clean[name]
    values = np.nan_to_num(floats(cells)) if column.is_number else cells.astype(str)
    distinct, places = np.unique(values, return_inverse=True)
    if not (column.is_number or column.is_date):
        places = rng.numpy.permutation(len(distinct))[places]
    return places / max(1, len(distinct) - 1)
