"""How well each repair fits a residual, in every scope and period at once."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cache

import numpy as np
import pandas as pd
from scipy import sparse

from scrubgym.envs.warehouse.solver.repairs import Repair
from scrubgym.envs.warehouse.solver.scopes import Profiles, Scope, ScopeIndex
from scrubgym.events.controls import ControlGrid
from scrubgym.events.table import Array, Events, Indices

Compressed = sparse.csr_array | sparse.csc_array

_RULED_OUT = 1e4
"""The shift, in standard deviations, that stands for a row that cannot have been hit."""


@dataclass(frozen=True)
class _Entries:
    """An entry stands for all the rows of one profile in one period. They are in order of period.

    A row that a repair moves to another period is in an entry of each.
    """

    profiles: Indices
    periods: Indices
    of: dict[Repair, Array]
    """The entry that each of a repair's `cells` belongs to."""

    @classmethod
    def sharing(cls, repairs: Sequence[Repair], events: Events, profile: Indices) -> "_Entries":
        """If a repair moves rows in time, it must be the only one."""
        first, count = repairs[0], events.schema.periods
        moved = np.flatnonzero(first.period != events.period[first.rows])
        profiles = np.append(profile, profile[first.rows[moved]])
        periods = np.append(events.period, first.period[moved]).clip(0, count - 1)
        codes, keys = pd.factorize(periods * len(events) + profiles, sort=True)
        place = codes.astype(np.int32)
        of = {repair: np.broadcast_to(place[repair.rows], repair.cells.shape) for repair in repairs}
        if len(moved):
            landed = place[first.rows]
            landed[moved] = place[len(events) :]
            of[first] = np.where(first.cells % count == first.period, landed, of[first])
        return cls(keys % len(events), keys // len(events), of)


class Scan:
    """Covers repairs that allow the same scopes. A candidate is one repair in one scope.

    A period's figures suppose that the periods around it are repaired too. That is rough at the
    ends of a window whose rows move in time, so a window from a scan is fitted again afterwards.
    """

    def __init__(self, repairs: Sequence[Repair], events: Events, profiles: Profiles) -> None:
        self.repairs, self._scopes = repairs, profiles.scopes
        periods, entries = events.schema.periods, _Entries.sharing(repairs, events, profiles.of)
        self._starts = np.searchsorted(entries.periods, np.arange(periods + 1))

        # A row for each period and scope, and a column for each entry.
        members = profiles.numbers.take(entries.profiles, 0)
        members += (entries.periods * len(self._scopes)).astype(np.int32)[:, np.newaxis]
        ends = np.arange(len(members) + 1, dtype=np.int32) * members.shape[1]
        shape = periods * len(self._scopes), len(members)
        ones = np.ones(members.size, np.float32)
        self._members = sparse.csc_array((ones, members.ravel(), ends), shape)

        squares = np.empty((periods, len(self._scopes), len(repairs)), np.float32)
        moves = []
        for at, repair in enumerate(repairs):
            groups, shifts = _by_group(repair, entries, periods)
            entry, column = np.divmod(moving := np.flatnonzero(shifts != 0), shifts.shape[1])
            cells = groups[column] * periods + entries.periods[entry]
            moves.append((shifts.take(moving), entry * len(repairs) + at, cells))
            shifts[entries.of[repair][-1, repair.impossible], -1] = _RULED_OUT
            totals = self._members @ shifts
            squares[:, :, at] = np.einsum("ij,ij->i", totals, totals).reshape(periods, -1)
        squares[:, 0] = _RULED_OUT**2  # These are the scopes that are too small.
        self.squares = squares.reshape(periods, -1)
        """For each period and candidate, the sum of the squared shifts."""

        # A row for each entry and repair, and a column for each of the grid's cells.
        shifts, rows, cells = zip(*moves, strict=True)
        places = np.concatenate(rows, dtype=np.int32), np.concatenate(cells, dtype=np.int32)
        shape = len(members) * len(repairs), ControlGrid(events.schema).outside + 1
        self._shifts = sparse.csr_array((np.concatenate(shifts), places), shape)

    def products(self, first: int, last: int, residual: Array) -> Array:
        """For each of these periods and each candidate, the product of its shift and a residual."""
        start, stop, repairs = self._starts[first], self._starts[last + 1], len(self.repairs)
        by_entry = _lines(self._shifts, start * repairs, stop * repairs) @ residual.astype("f4")
        totals = _lines(self._members, start, stop) @ by_entry.reshape(-1, repairs)
        products: Array = totals.reshape(self.squares.shape)[first : last + 1]
        return products

    def candidate(self, number: int) -> tuple[Repair, Scope]:
        scope, repair = divmod(number, len(self.repairs))
        return self.repairs[repair], self._scopes[scope]


def scans_of(repairs: Iterable[Repair], events: Events, index: ScopeIndex) -> Iterator[Scan]:
    alike = defaultdict(list)
    for repair in repairs:
        if len(repair.cells):
            stays = np.array_equal(repair.period, events.period[repair.rows])
            alike[repair.columns if stays else repair].append(repair)
    within = cache(index.within)
    return (Scan(some, events, within(some[0].columns)) for some in alike.values())


def _by_group(repair: Repair, entries: _Entries, periods: int) -> tuple[Indices, Array]:
    """The groups that a repair touches, and how far it moves each for each entry.

    There is one column more than there are groups, and it is empty.
    """
    groups = repair.cells.ravel() // periods
    touched = np.bincount(groups) > 0
    columns = np.cumsum(touched, dtype=np.int32) - 1
    places = entries.of[repair].ravel(), columns.take(groups)
    shape = len(entries.periods), columns[-1] + 2
    shifts = sparse.coo_array((repair.shifts.ravel(), places), shape)
    return np.flatnonzero(touched), shifts.toarray()


def _lines(matrix: Compressed, start: int, stop: int) -> Compressed:
    """Some rows of a CSR matrix or columns of a CSC one, without the copy that slicing makes."""
    height, width = matrix.shape
    part = type(matrix)((stop - start, width) if matrix.format == "csr" else (height, stop - start))
    ends = matrix.indptr[start : stop + 1]
    span = slice(ends[0], ends[-1])
    part.data, part.indices, part.indptr = matrix.data[span], matrix.indices[span], ends - ends[0]
    return part
