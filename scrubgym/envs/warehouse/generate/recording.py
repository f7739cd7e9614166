"""What the other systems recorded of the true events: totals with gaps, noise and faults."""

from collections.abc import Mapping

import numpy as np

from scrubgym.core.streams import Stream
from scrubgym.envs.warehouse.levels import Level
from scrubgym.events.controls import ControlGrid
from scrubgym.events.table import Array, Mask

_ATTEMPTS = 50
_CLEARANCE = 4


def draw_gaps(grid: ControlGrid, shares: Mapping[str, float], rng: Stream) -> Mask:
    """Which totals are missing. Half of them are single, and half are outages of a few periods."""
    gaps = np.zeros(grid.shape, np.bool_)
    for control, groups in grid.groups_of.items():
        share, size = shares[control.name], (len(groups), grid.shape[1])
        outages = rng.numpy.random(size) < share / 6
        single = rng.numpy.random(size) < share / 2
        gaps[groups] = single | outages | np.roll(outages, 1, 1) | np.roll(outages, 2, 1)
    return gaps


def with_noise(grid: ControlGrid, totals: Array, rng: Stream) -> Array:
    recorded, typical = totals.copy(), grid.typical(totals)
    for control, groups in grid.groups_of.items():
        deviation = control.noise * typical[groups, np.newaxis]
        errors = rng.numpy.normal(0, deviation, totals[groups].shape)
        recorded[groups] = (totals[groups] + errors).round(grid.decimals_of(control)) + 0.0
    return recorded


def with_faults(
    grid: ControlGrid, totals: Array, busy: Mask, count: int, level: Level, rng: Stream
) -> Array:
    """Some groups run high or low for a while, by about as much as an incident would put them.

    `busy` marks the cells that incidents move, which are left alone.
    """
    faulty, busy = totals.copy(), busy.copy()
    weights, typical = grid.weights(totals).max(axis=1), grid.typical(totals)
    for _ in range(_ATTEMPTS):
        if count == 0:
            break
        group, length = rng.randrange(len(totals)), rng.randint(*level.window)
        first = rng.randint(0, max(0, grid.shape[1] - length))
        around = slice(max(0, first - _CLEARANCE), first + length + _CLEARANCE)
        if typical[group] * weights[group] > 10 and not busy[group, around].any():
            error = rng.choice([-1, 1]) * rng.uniform(2.5, 5) / (typical[group] * weights[group])
            faulty[group, first : first + length] *= 1 + error
            busy[group, around], count = True, count - 1
    return faulty
