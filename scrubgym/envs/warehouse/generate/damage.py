"""Turns one clean table of events into a dirty one, with its controls and its answer."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np

from scrubgym.core.streams import Stream
from scrubgym.corruptions.events.base import Incident
from scrubgym.envs.warehouse.generate import oddities, recording, variation
from scrubgym.envs.warehouse.generate.placing import Placement, Placer, corrupted
from scrubgym.envs.warehouse.generate.settling import Settling
from scrubgym.envs.warehouse.levels import Level
from scrubgym.events.controls import ControlGrid
from scrubgym.events.table import Array, Events, Indices, Mask

_SPARE_INCIDENTS = 1.6
_MAX_USES_OF_A_KIND = 3
_ROUNDS = 10


@dataclass(frozen=True)
class Occurrence:
    """An incident or a true anomaly, with the positions of its rows in the finished table."""

    placement: Placement
    rows: Indices


@dataclass(frozen=True)
class DirtyTable:
    dirty: Events
    answer: Events
    """Row for row with `dirty`."""
    recorded: Array
    incidents: Sequence[Occurrence]
    """Each with the wrong rows that are scored."""
    anomalies: Sequence[Occurrence]
    uncovered: Sequence[Occurrence]
    unscored: Indices


@dataclass(frozen=True)
class Damage:
    """What is to be done to one table."""

    level: Level
    """With this table's share of the incidents, anomalies and faults in the controls."""
    catalogue: Sequence[type[Incident]]
    """Every kind that the reference solver knows."""
    choices: Sequence[Incident]
    """The incidents that may be drawn."""
    missing: Mapping[str, float]
    controls_may_be_wrong: bool

    def done_to(self, clean: Events, rng: Stream) -> DirtyTable:
        level, grid = self.level, ControlGrid(clean.schema)
        varied = variation.with_variation(clean, level, rng.fork("variation"))
        truth = oddities.with_usual_share(varied, rng.fork("oddities"))
        gaps = recording.draw_gaps(grid, self.missing, rng.fork("gaps"))

        def placer(level: Level, taken: Mask, name: str) -> Placer:
            weights = grid.weights(np.where(gaps, np.nan, grid.totals(truth)))
            return Placer(truth, np.append(weights, 0), level, taken, rng.fork(name))

        lookalikes = [
            i for kind in self.catalogue if kind.lookalike for i in kind.variants(grid.schema)
        ]
        first = placer(replace(level, crossing=0), np.zeros(len(truth), np.bool_), "anomalies")
        anomalies = list(_placed(first, lookalikes, level.anomalies + level.uncovered_anomalies, 1))
        uncovered = anomalies[: level.uncovered_anomalies]
        for anomaly in anomalies:
            truth = corrupted(truth, anomaly.hit, anomaly.incident)
        for anomaly in uncovered:
            gaps |= anomaly.shift[:-1].reshape(grid.shape) != 0

        taken = np.append(first.taken, np.ones(len(truth) - len(first.taken), np.bool_))
        wanted = round(level.incidents * _SPARE_INCIDENTS)
        placements = list(
            _placed(placer(level, taken, "incidents"), self.choices, wanted, level.shown_in_rows)
        )
        truth = oddities.with_enough(truth, placements, ~taken, rng.fork("more oddities"))
        truth, placements, anomalies = _without_collisions(truth, placements, anomalies)

        busy = np.zeros(grid.outside + 1, np.bool_)
        for placement in (*placements, *anomalies):
            busy |= placement.shift != 0
        totals = np.where(gaps, np.nan, grid.totals(truth))
        totals = recording.with_faults(
            grid,
            totals,
            busy[:-1].reshape(grid.shape),
            level.control_faults,
            level,
            rng.fork("faults"),
        )
        recorded = recording.with_noise(grid, totals, rng.fork("noise"))
        settling = Settling.of(truth, recorded, placements)
        settling.keep_settled(level, self.catalogue, self.controls_may_be_wrong)
        return _finished(settling, anomalies, len(uncovered), rng.fork("ids"))


def _finished(
    settling: Settling, anomalies: Sequence[Placement], uncovered: int, rng: Stream
) -> DirtyTable:
    """Puts the rows in order and numbers them, now that the damage is done."""
    order = settling.order()
    position = np.zeros(len(settling.dirty), np.int64)
    position[order] = np.arange(len(order))
    ids = {settling.dirty.schema.id: np.arange(len(order)) + rng.randrange(100_000, 500_000)}
    real = [Occurrence(each, np.sort(position[each.hit])) for each in anomalies]
    return DirtyTable(
        settling.dirty.take(order).with_columns(ids),
        settling.answer.take(order).with_columns(ids),
        settling.recorded,
        [Occurrence(each, np.sort(position[rows])) for each, rows in settling.scored()],
        real[uncovered:],
        real[:uncovered],
        np.flatnonzero(settling.unscored()[order]),
    )


def _placed(
    placer: Placer, choices: Sequence[Incident], count: int, shown_in_rows: float
) -> Iterator[Placement]:
    """Goes through the kinds in rounds, so that few are used twice."""
    schema, rng = placer.events.schema, placer.rng
    used, shown = Counter[str](), 0
    kinds = sorted({incident.kind for incident in choices})
    max_uses = max(_MAX_USES_OF_A_KIND, 2 * count / max(len(kinds), 1))
    for _ in range(_ROUNDS):
        for kind in sorted(rng.sample(kinds, len(kinds)), key=used.__getitem__):
            if used.total() == count:
                return
            if used[kind] >= max_uses:
                continue
            may_show = shown + 1 <= shown_in_rows * count
            variants = [
                i for i in choices if i.kind == kind and (may_show or not i.shows_in_rows(schema))
            ]
            if variants and (placement := placer.place(rng.choice(variants), may_show=may_show)):
                used[kind] += 1
                shown += placement.shows_in_rows
                yield placement


def _without_collisions(
    truth: Events, placements: Sequence[Placement], anomalies: Sequence[Placement]
) -> tuple[Events, list[Placement], list[Placement]]:
    keep = np.ones(len(truth), np.bool_)
    for placement in placements:
        keep[placement.collisions] = False
    position = keep.cumsum() - 1

    def moved(some: Sequence[Placement]) -> list[Placement]:
        return [replace(each, hit=position[each.hit[keep[each.hit]]]) for each in some]

    return truth.take(keep), moved(placements), moved(anomalies)
