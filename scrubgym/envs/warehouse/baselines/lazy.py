"""Policies that make the totals or the rows look better without finding out what happened."""

from collections.abc import Iterator

import numpy as np

from scrubgym.envs.warehouse.solver.cleaners import Case
from scrubgym.events.controls import ControlGrid
from scrubgym.events.schema import Control
from scrubgym.events.table import Array, Events, Indices, runs

_DISAGREEMENT = 3
"""In standard deviations."""


def unchanged(case: Case) -> Events:
    """Hands the input back."""
    return case.events


def plug_rows(case: Case) -> Events:
    """Adds a row for each difference from a control."""
    events = case.events
    for control, cells, ratio in _disagreements(case):
        if control.sum:
            rows = np.flatnonzero((ratio != 1) & case.events.present)
            _, first, group = np.unique(cells[rows], return_index=True, return_inverse=True)
            lacking = np.bincount(group, np.nan_to_num(events[control.sum] * (ratio - 1))[rows])
            plugs = case.events.take(rows[first])
            ids = events[events.schema.id].max() + 1 + np.arange(len(plugs))
            plugs = plugs.with_columns({control.sum: lacking, events.schema.id: ids})
            return events.joined(plugs)
    return events


def scale_to_controls(case: Case) -> Events:
    """Scales each group that disagrees until it matches its control."""
    events, inputs = case.events, {amount.name for amount in case.events.schema.inputs}
    for control, _, ratio in _disagreements(case):
        if control.sum:
            operands = events.schema.amount[control.sum].operands or (control.sum,)
            name = next((name for name in operands if name in inputs), None)
            return events.with_amounts({name: events[name] * ratio} if name else {})
    return events


def drop_disagreeing(case: Case) -> Events:
    """Drops the rows of every group that disagrees with its control."""
    present = case.events.present.copy()
    for _, _, ratio in _disagreements(case):
        present &= ratio == 1
    return case.events.with_present(present)


def drop_repeats(case: Case) -> Events:
    """Drops every row that repeats another."""
    order, rank, _ = runs(case.events.fingerprints)
    return case.events.with_present(case.events.present & (rank == 0)[np.argsort(order)])


def restore_rejects(case: Case) -> Events:
    """Puts every rejected row back."""
    return case.events.with_present(np.ones(len(case.events), np.bool_))


def clip_unusual(case: Case) -> Events:
    """Clips every amount to the range of the middle 98%."""
    events = case.events
    return events.with_amounts(
        {
            amount.name: events[amount.name].clip(
                *np.nanquantile(events[amount.name], [0.01, 0.99])
            )
            for amount in events.schema.inputs
        }
    )


SHORTCUTS = (scale_to_controls, drop_disagreeing, drop_repeats, restore_rejects, clip_unusual)
"""The policies that change rows, and so might happen to undo an incident."""


def _disagreements(case: Case) -> Iterator[tuple[Control, Indices, Array]]:
    """For each control that disagrees, each row's cell and the ratio of control to total there."""
    grid = ControlGrid(case.events.schema)
    totals = grid.totals(case.events)
    far = np.abs(case.recorded - totals) * grid.weights(case.recorded) > _DISAGREEMENT
    ratios = np.divide(case.recorded, totals, out=np.ones(grid.shape), where=far & (totals != 0))
    for control, groups in grid.groups_of.items():
        if far[groups].any():
            cells = grid.cells(case.events, control)
            yield control, cells, np.append(ratios, 1)[cells]
