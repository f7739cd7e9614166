"""What undoing an incident would do to each row, and to the totals that the controls check."""

from dataclasses import dataclass
from functools import cache, partial

import numpy as np

from scrubgym.corruptions.events.base import Incident
from scrubgym.envs.warehouse.solver.scopes import scope_columns
from scrubgym.events.controls import ControlGrid
from scrubgym.events.schema import Control
from scrubgym.events.table import Array, Events, Indices, Mask


class Postings:
    """The cell that each of a table's rows falls in under a control, and what it adds there."""

    def __init__(self, events: Events, grid: ControlGrid) -> None:
        self.events, self.grid = events, grid
        self.cells = cache(partial(grid.cells, events))
        self.shares = cache(partial(grid.shares, events))


@dataclass(frozen=True, eq=False)
class Repair:
    """One incident undone on every row. It keeps the rows that change or that refute it."""

    incident: Incident
    columns: tuple[str, ...]
    """Those that a scope may name."""
    rows: Indices
    """In order of `period`."""
    period: Indices
    """Where each row falls once it is repaired."""
    impossible: Mask
    cells: Array
    """A row for each way in which a control's totals move, and a column for each of `rows`."""
    shifts: Array
    """How far each of those cells moves, in standard deviations of its noise."""
    starts: Indices

    @classmethod
    def of(cls, incident: Incident, table: Postings, weights: Array) -> "Repair":
        """`weights` has one for each of the grid's cells."""
        events = table.events
        undone = incident.undo(events)
        impossible = ~incident.possible(events, undone) & (events.present | undone.present)
        rows = np.flatnonzero(undone.differs_from(events, tolerance=0) | impossible)
        rows = rows[np.argsort(undone.period[rows], kind="stable")]
        period = undone.period[rows]
        moves = [
            (cells, change * weights[cells])
            for control in events.schema.controls
            for cells, change in _moves(control, table, undone, rows)
            if change.any()
        ]
        shape = len(moves), len(rows)
        return cls(
            incident,
            scope_columns(incident, events),
            rows,
            period,
            impossible[rows],
            np.array([cells for cells, _ in moves], np.int32).reshape(shape),
            np.array([shifts for _, shifts in moves], np.float32).reshape(shape),
            np.searchsorted(period, np.arange(events.schema.periods + 1)),
        )

    def span(self, first: int, last: int) -> slice:
        """The positions of the rows that fall from one period to another, both included."""
        return slice(self.starts[first], self.starts[last + 1])

    def total_shift(self, positions: Indices, cells: int) -> Array:
        """How far repairing these rows moves each of the grid's cells."""
        moved, shifts = self.cells.take(positions, 1), self.shifts.take(positions, 1)
        return np.bincount(moved.ravel(), shifts.ravel(), cells)

    def running_shift(self, positions: Indices, steps: Indices, count: int) -> tuple[Array, Array]:
        """The cells that these rows move, and how far after none, one, ... `count` steps."""
        cells, local = np.unique(self.cells[:, positions].ravel(), return_inverse=True)
        index = np.tile(steps + 1, len(self.cells)) * len(cells) + local
        by_step = np.bincount(index, self.shifts[:, positions].ravel(), (count + 1) * len(cells))
        return cells, by_step.reshape(count + 1, len(cells)).cumsum(axis=0)


def _moves(
    control: Control, table: Postings, after: Events, rows: Indices
) -> list[tuple[Indices, Array]]:
    """The cells of one control that these rows leave or enter, and what each gains."""
    before, grid = table.events, table.grid
    changed = {name for name, values in after.columns.items() if values is not before[name]}
    regrouped = not changed.isdisjoint({before.schema.time, *control.by})
    revalued = control.sum in changed or after.present is not before.present
    if not (regrouped or revalued):
        return []
    old, lost = table.cells(control)[rows], table.shares(control)[rows]
    new = grid.cells(after, control)[rows] if regrouped else old
    gained = grid.shares(after, control)[rows] if revalued else lost
    return [(new, gained - lost)] if np.array_equal(old, new) else [(old, -lost), (new, gained)]
