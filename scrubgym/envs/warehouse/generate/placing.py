"""Chooses where and when an incident strikes."""

import math
from dataclasses import dataclass

import numpy as np

from scrubgym.core.streams import Stream
from scrubgym.corruptions.events.base import BatchShuffle, Incident
from scrubgym.envs.warehouse.levels import Level
from scrubgym.envs.warehouse.solver.repairs import Postings, Repair
from scrubgym.envs.warehouse.solver.scopes import (
    MAX_CONDITIONS,
    MIN_ROWS,
    Condition,
    Scope,
    bounds_on,
    label_sets,
    rows_in,
    scope_columns,
)
from scrubgym.envs.warehouse.solver.search import MIN_CORROBORATION
from scrubgym.events.controls import ControlGrid
from scrubgym.events.table import Array, Events, Indices, Mask

_ATTEMPTS = 16
_MAX_COLLISIONS = 0.3
_MAX_HIDDEN_SHIFT = 4
"""In standard errors. A search over scopes and windows finds larger shifts in an amount."""
_MAX_SHARE_OF_TABLE = 0.03
_ROWS_ALWAYS_ALLOWED = 80


@dataclass(frozen=True)
class Placement:
    incident: Incident
    scope: Scope
    first: int
    last: int
    """The window in which the rows to be repaired fall, once they are."""
    hit: Indices
    wrong: int
    """How many rows it leaves wrong, added ones included."""
    collisions: Indices
    """True rows that could not be told from corrupted ones, or that another incident has hit.
    They are left out of the task."""
    shift: Array
    """How far its repair moves each of the controls' cells, in standard deviations."""
    shows_in_rows: bool
    """Whether it could be found without the controls."""


def corrupted(events: Events, rows: Indices, incident: Incident) -> Events:
    """The table with the incident applied to some rows. Rows that it adds come last."""
    damaged = incident.apply(events.take(rows))
    kept, added = np.split(np.arange(len(damaged)), [len(rows)])
    return events.overwritten(rows, damaged.take(kept)).joined(damaged.take(added))


def extended(truth: Events, dirty: Events) -> Events:
    """The truth with a row that is not present for each row that incidents added."""
    added = dirty.take(np.arange(len(truth), len(dirty)))
    return truth.joined(added.with_present(np.zeros(len(added), np.bool_)))


@dataclass
class Placer:
    """Places incidents in one table so that no row is in two of them."""

    events: Events
    weights: Array
    level: Level
    taken: Mask
    rng: Stream

    def place(self, incident: Incident, *, may_show: bool) -> Placement | None:
        """None if no attempt gave an incident of the level's strength that can be undone."""
        choices, (low, high) = self._label_sets(incident), self.level.strength
        bounds = self._bounds(incident)
        if bounds:
            named = label_sets(incident.scope_labels(self.events.schema))
            choices = [names for names in named if 0 < len(names) < MAX_CONDITIONS]
        periods = self.events.schema.periods
        # Sparse data is given more periods than its level has, and its windows grow with them.
        stretch = max(1, periods // self.level.periods)
        support = 2 * MIN_CORROBORATION if self.level.control_faults else 0
        for _ in range(_ATTEMPTS if choices else 0):
            row = self.rng.randrange(len(self.events))
            names = self.rng.choice(choices)
            scope = tuple(Condition(name, int(self.events[name][row])) for name in names)
            scope += (self.rng.choice(bounds),) if bounds else ()
            length = min(self.rng.randint(*self.level.window) * stretch, periods - 2)
            first = self.rng.randint(1, periods - length - 1)
            placement = self._tried(incident, scope, first, first + length - 1)
            if placement is None or (placement.shows_in_rows and not may_show):
                continue
            by_group = (placement.shift[:-1].reshape(-1, periods) ** 2).sum(axis=1)
            if low <= by_group.sum() <= high and by_group.sum() - by_group.max() >= support:
                self.taken[placement.hit] = self.taken[placement.collisions] = True
                return placement
        return None

    def _bounds(self, incident: Incident) -> list[Condition]:
        """Those from which the scope takes one. There are none if it is to name only labels."""
        if not self.level.bounded or self.rng.random() >= self.level.bounded:
            return []
        columns = scope_columns(incident, self.events)
        bounded = [name for name in columns if name not in self.events.schema.label]
        return [bound for name in bounded for bound in bounds_on(name, self.events)]

    def _label_sets(self, incident: Incident) -> list[tuple[str, ...]]:
        """No scope is a whole group of a control, or scaling that group would repair it."""
        schema, (fewest, most) = self.events.schema, self.level.conditions
        partial = [
            names
            for names in label_sets(incident.scope_labels(schema))
            if not any(set(names) <= set(control.by) for control in schema.controls)
        ]
        most = max(most, min(map(len, partial), default=0))
        return [names for names in partial if fewest <= len(names) <= most]

    def _tried(self, incident: Incident, scope: Scope, first: int, last: int) -> Placement | None:
        inside = np.flatnonzero(rows_in(scope, self.events))
        period = self.events.period[inside]
        hit = np.flatnonzero(self.events.present[inside] & (first <= period) & (period <= last))
        too_many = len(hit) > max(_MAX_SHARE_OF_TABLE * len(self.events), _ROWS_ALWAYS_ALLOWED)
        shared = self.taken[inside[hit]]
        if len(hit) < MIN_ROWS or too_many or shared.mean() > self.level.crossing:
            return None
        if isinstance(incident, BatchShuffle):
            # A real repeat whose two rows had come to differ would give the incident away.
            firsts = np.unique(self.events.take(inside[hit]).fingerprints, return_index=True)[1]
            shared |= ~np.isin(np.arange(len(hit)), firsts)
        contested = inside[hit[shared]]
        hit = hit[~shared] - shared.cumsum()[~shared]
        inside = np.setdiff1d(inside, contested, assume_unique=True)
        truth = self.events.take(inside)
        dirty = corrupted(truth, hit, incident)
        truth = extended(truth, dirty)
        wrong = dirty.differs_from(truth)
        if wrong.sum() < MIN_ROWS or not dirty.in_range()[wrong].all():
            return None

        repair = Repair.of(incident, Postings(dirty, ControlGrid(truth.schema)), self.weights)
        restored = np.zeros(len(dirty), np.bool_)
        restored[repair.rows] = ~incident.undo(dirty).differs_from(truth)[repair.rows]
        periods = repair.period[wrong[repair.rows]]
        if not restored[wrong].all() or periods.max() >= truth.schema.periods:
            return None
        span = repair.span(periods.min(), periods.max())
        positions = np.arange(span.start, span.stop)
        own = restored[repair.rows[positions]]
        collisions = repair.rows[positions[~own]]
        if len(collisions) > _MAX_COLLISIONS * wrong.sum() or self.taken[inside[collisions]].any():
            return None
        shift = repair.total_shift(positions[own], len(self.weights))
        window = int(periods.min()), int(periods.max())
        shows = incident.shows_in_rows(truth.schema) or _stands_out(dirty, truth, hit)
        hit, collisions = inside[hit], np.append(inside[collisions], contested)
        return Placement(incident, scope, *window, hit, int(wrong.sum()), collisions, shift, shows)


def _stands_out(dirty: Events, truth: Events, hit: Indices) -> bool:
    """Whether some amount of the rows that were hit ranks far from where it did, on average."""
    for amount in truth.schema.inputs:
        usual = np.sort(truth[amount.name])
        before, after = (
            np.searchsorted(usual, values, "left") + np.searchsorted(usual, values, "right")
            for values in (truth[amount.name][hit], dirty[amount.name][hit])
        )
        shift = (after - before).mean() / (2 * len(usual))
        if abs(shift) * math.sqrt(12 * len(hit)) > _MAX_HIDDEN_SHIFT:
            return True
    return False
