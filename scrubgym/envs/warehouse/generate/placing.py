"""Chooses where and when an incident strikes."""

from dataclasses import dataclass

import numpy as np

from scrubgym.core.streams import Stream
from scrubgym.corruptions.events.base import Incident
from scrubgym.envs.warehouse.levels import Level
from scrubgym.envs.warehouse.solver.repairs import Repair
from scrubgym.envs.warehouse.solver.scopes import MIN_ROWS, Scope, label_sets, rows_in
from scrubgym.events.controls import ControlGrid
from scrubgym.events.table import Array, Events, Indices, Mask

_ATTEMPTS = 12
_MAX_COLLISIONS = 0.3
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
    """True rows that could not be told from corrupted ones. They are left out of the task."""
    shift: Array
    """How far its repair moves each of the controls' cells, in standard deviations."""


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

    def place(self, incident: Incident) -> Placement | None:
        """None if no attempt gave an incident of the level's strength that can be undone."""
        choices, (low, high) = self._label_sets(incident), self.level.strength
        periods = self.events.schema.periods
        # Sparse data is given more periods than its level has, and its windows grow with them.
        stretch = max(1, periods // self.level.periods)
        for _ in range(_ATTEMPTS if choices else 0):
            row = self.rng.randrange(len(self.events))
            scope = tuple((name, int(self.events[name][row])) for name in self.rng.choice(choices))
            length = min(self.rng.randint(*self.level.window) * stretch, periods - 2)
            first = self.rng.randint(1, periods - length - 1)
            placement = self._tried(incident, scope, first, first + length - 1)
            if placement and low <= placement.shift @ placement.shift <= high:
                self.taken[placement.hit] = self.taken[placement.collisions] = True
                return placement
        return None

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
        if len(hit) < MIN_ROWS or too_many or self.taken[inside[hit]].any():
            return None
        truth = self.events.take(inside)
        dirty = corrupted(truth, hit, incident)
        truth = extended(truth, dirty)
        wrong = dirty.differs_from(truth)
        if wrong.sum() < MIN_ROWS or not dirty.in_range()[wrong].all():
            return None

        repair = Repair.of(incident, dirty, ControlGrid(truth.schema), self.weights)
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
        return Placement(
            incident, scope, *window, inside[hit], int(wrong.sum()), inside[collisions], shift
        )
