"""Misspells a flat table's repeated values, so that counting does not find the right spelling.

Some parents are misspelt in most of their records, as when a bad copy was pasted onwards, and
others in a few. Keeping only the frequent spellings spoils the first sort and repairs the second.
The second sort is added only while that shortcut would lose at least as many units as it gains.
"""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from operator import ne

import numpy as np

from scrubgym.core.streams import Stream
from scrubgym.corruptions.tables.base import ColumnCorruption
from scrubgym.corruptions.tables.damage import Damage
from scrubgym.envs.sqlite.baselines.frequent import FREQUENT
from scrubgym.envs.sqlite.goals.normalization import Normalization, Parent
from scrubgym.tables.columns import Column

_MAX_COLUMNS = 2
"""How many of a parent's columns one frequent misspelling affects."""
_MAX_COPIES = 12
"""A parent with more wrong records than this has several frequent misspellings."""


@dataclass(frozen=True)
class Site:
    """A corruption, and a column in which it can respell some values."""

    corruption: ColumnCorruption
    column: Column


class Misspeller:
    def __init__(self, goal: Normalization, damage: Damage, rng: Stream) -> None:
        self._damage, self._rng = damage, rng
        self._uses = Counter[int]()
        # The units that keeping the frequent spellings would gain so far. It declares every key.
        self._gain = 1 + 2 * len(goal.parents)

    def misspell(self, parent: Parent, sites: Sequence[Site], cells: int) -> None:
        """Misspell this table's parents in random order, until about `cells` cells are wrong."""
        groups = defaultdict(list)
        for row, values in enumerate(self._damage.clean.tuples(parent.columns)):
            groups[values].append(row)
        for values, rows in self._rng.sample(list(groups.items()), len(groups)):
            self._rng.shuffle(rows)
            few = self._rng.randint(1, max(1, min(FREQUENT - 1, len(rows) - FREQUENT)))
            if len(rows) <= FREQUENT:
                # The shortcut loses a parent that has no frequent spelling, with all its records.
                if cells > 0 and self._respell(rows[:1], sites, 1):
                    self._gain, cells = self._gain + 1 - len(rows), cells - 1
            elif self._gain + few + 1 <= 0:
                if self._respell(rows[:few], sites, 1):
                    self._gain, cells = self._gain + few + 1, cells - few
            elif cells > 0 or self._gain > 0:
                apart = (sum(map(ne, values, other)) for other in groups if other != values)
                cells -= self._mostly(rows, sites, min(apart, default=len(values)))

    def _mostly(self, rows: Sequence[int], sites: Sequence[Site], nearest: int) -> int:
        """Misspell a parent in all but a few of its records, and return the number of cells.

        `nearest` is the fewest columns in which another parent differs. The shortcut links the
        right records to that parent if it is closer than the misspelling, and so spoils less.
        """
        right = min(self._rng.randint(2, FREQUENT - 1), len(rows) - FREQUENT)
        wrong = np.array(rows[right:], np.int64)
        parts = np.array_split(wrong, -(-len(wrong) // _MAX_COPIES))
        widths = [self._respell(part.tolist(), sites, _MAX_COLUMNS) for part in parts]
        if all(widths):
            self._gain += 1 - right * min(nearest, *widths)
        return sum(len(part) * width for part, width in zip(parts, widths, strict=True))

    def _respell(self, rows: Sequence[int], sites: Sequence[Site], columns: int) -> int:
        """Give these rows one misspelling in each of up to `columns` columns, and return how many.

        The sites that were used least are tried first, so that every kind occurs.
        """
        damage, first, done = self._damage, np.array(rows[:1], np.int64), set[str]()
        shuffled = self._rng.sample(sites, len(sites))
        for site in sorted(shuffled, key=lambda site: self._uses[id(site)]):
            column = site.column
            if len(done) == columns or column.name in done or not damage.cells(column, first)[0]:
                continue
            if site.corruption.damage(damage, column, first, self._rng):
                spelling = damage.cells(column, first)[0]
                damage.write(site.corruption.mark(), column, dict.fromkeys(rows[1:], spelling))
                self._uses[id(site)] += 1
                done.add(column.name)
        return len(done)
