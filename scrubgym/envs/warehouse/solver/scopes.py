"""Scopes: the sets of rows that meet up to three conditions."""

import math
from collections.abc import Iterator, Sequence
from itertools import combinations
from typing import Literal, NamedTuple

import numpy as np
import pandas as pd

from scrubgym.corruptions.events.base import BatchIncident, Incident
from scrubgym.events.schema import HOUR, EventSchema
from scrubgym.events.table import Array, Events, Indices, Mask

MAX_CONDITIONS = 3
MIN_ROWS = 8
"""No incident hits fewer rows, so smaller scopes are not searched."""
_ROUND_FIGURES = np.array([1, 1.2, 1.5, 2, 2.5, 3, 4, 5, 6, 8, 10])


class Condition(NamedTuple):
    """The code of a label, or a bound on an amount or on the hour."""

    column: str
    value: float
    operator: Literal["==", "<", ">="] = "=="

    def holds(self, values: Array) -> Mask:
        compare = {"==": np.equal, "<": np.less, ">=": np.greater_equal}[self.operator]
        holds: Mask = compare(values, self.value)
        return holds


Scope = tuple[Condition, ...]
"""Labels come in the table's order. There is one bound at most, and it comes last."""


def rows_in(scope: Scope, events: Events) -> Mask:
    inside = np.ones(len(events), np.bool_)
    for condition in scope:
        inside &= condition.holds(events[condition.column])
    return inside


def bound_of(scope: Scope) -> Condition | None:
    return scope[-1] if scope and scope[-1].operator != "==" else None


def label_sets(labels: Sequence[str]) -> list[tuple[str, ...]]:
    return [names for size in range(MAX_CONDITIONS + 1) for names in combinations(labels, size)]


def bounded_columns(schema: EventSchema) -> list[str]:
    """A signed amount is left out, since a bound might be on its value or on its size."""
    amounts = [amount.name for amount in schema.inputs if not amount.negative_for]
    hour = [HOUR] * (schema.has_clock and HOUR not in schema.header)
    return [*amounts, *hour] if schema.bounds_in_scopes else []


def scope_columns(incident: Incident, events: Events) -> tuple[str, ...]:
    """The columns that the incident's scope may name: never one that it changes."""
    schema, labels = events.schema, incident.scope_labels(events.schema)
    if isinstance(incident, BatchIncident):
        return labels
    before = events.take(np.arange(min(MIN_ROWS, len(events))))
    after = incident.undo(before)
    stored = {
        name: name if name in schema.amount else schema.time for name in bounded_columns(schema)
    }
    return (*labels, *(name for name, column in stored.items() if after[column] is before[column]))


def bounds_on(column: str, events: Events) -> list[Condition]:
    """The two sides of a round figure near the column's median."""
    values = events[column][events[column] > 0]
    if not len(values):
        return []
    median = float(np.median(values))
    figures = _ROUND_FIGURES * 10.0 ** math.floor(math.log10(median))
    if (values % 1 == 0).all():
        figures = np.ceil(figures)
    figure = float(f"{figures[np.abs(figures - median).argmin()]:.2g}")
    return [Condition(column, figure, "<"), Condition(column, figure, ">=")]


class Profiles(NamedTuple):
    """Rows have one profile if they meet the same conditions, and so lie in the same scopes."""

    scopes: list[Scope]
    """By number. Number 0 stands for every scope that is too small."""
    numbers: Array
    """For each profile, the numbers of its scopes."""
    of: Indices
    """The profile of each row."""


class ScopeIndex:
    """Numbers the scopes of a table, so that sums over all of them take one pass over the rows."""

    def __init__(self, events: Events) -> None:
        schema, self._events = events.schema, events
        self._conditions = {
            label.name: [Condition(label.name, code) for code in range(len(label.values))]
            for label in schema.labels
        }
        self._codes = codes = {name: events[name] for name in self._conditions}
        self._column_sets = label_sets(list(codes))
        shorter = [names for names in self._column_sets if len(names) < MAX_CONDITIONS]
        for name in bounded_columns(schema):
            self._conditions[name] = sides = bounds_on(name, events)
            if sides:  # An empty amount is on neither side.
                codes[name] = np.select([side.holds(events[name]) for side in sides], [0, 1], -1)
                self._column_sets += [(*names, name) for names in shorter]

        self._scopes: list[Scope] = [()]
        """By number. Number 0 stands for every scope that is too small."""
        self._numbers = np.empty((len(self._column_sets), len(events)), np.int32)
        """For each set of columns and each row, the number of the scope that the row is in."""
        self._places: dict[Scope, tuple[int, int]] = {}
        for position, names in enumerate(self._column_sets):
            shape = [len(self._conditions[name]) for name in names]
            keys, known = np.zeros(len(events), np.int64), np.ones(len(events), np.bool_)
            for name, size in zip(names, shape, strict=True):
                keys, known = keys * size + codes[name], known & (codes[name] >= 0)
            counts = np.bincount(keys[known], minlength=1)
            numbering = np.zeros(len(counts), np.int32)
            for key in np.flatnonzero(counts >= MIN_ROWS).tolist():
                chosen = zip(names, np.unravel_index(key, shape), strict=True)
                scope = tuple(self._conditions[name][code] for name, code in chosen)
                numbering[key] = len(self._scopes)
                self._places[scope] = position, len(self._scopes)
                self._scopes.append(scope)
            self._numbers[position] = numbering[keys * known] * known

    def holds(self, scope: Scope, rows: Indices) -> Mask:
        if scope not in self._places and (bound := bound_of(scope)):
            return self.holds(scope[:-1], rows) & bound.holds(self._events[bound.column][rows])
        position, number = self._places.get(scope, (0, -1))
        inside: Mask = self._numbers[position].take(rows) == number
        return inside

    def within(self, columns: Sequence[str]) -> Profiles:
        """The scopes that name no other columns, and the rows that lie in each."""
        profile = np.zeros(len(self._events), np.int64)
        for name in filter(self._codes.__contains__, columns):
            options = len(self._conditions[name]) + 1
            profile = pd.factorize(profile * options + self._codes[name] + 1)[0]
        examples = np.zeros(profile.max() + 1, np.int64)
        examples[profile] = np.arange(len(profile))
        sets = [at for at, names in enumerate(self._column_sets) if set(names) <= set(columns)]
        numbers = [0, *(number for at, number in self._places.values() if at in sets)]
        renumbered = np.zeros(len(self._scopes), np.int32)
        renumbered[numbers] = np.arange(len(numbers))
        own = renumbered.take(self._numbers.take(examples, 1)[sets].T)
        return Profiles([self._scopes[n] for n in numbers], own, profile)

    def neighbours(self, scope: Scope, columns: Sequence[str]) -> Iterator[Scope]:
        """The scopes with one condition dropped, added or replaced."""
        shorter = [scope[:at] + scope[at + 1 :] for at in range(len(scope))]
        yield from shorter
        for some in (scope, *shorter):
            kept = {condition.column: condition for condition in some}
            for column in (column for column in columns if column not in kept):
                for added in self._conditions[column]:
                    chosen = kept | {column: added}
                    other = tuple(chosen[name] for name in self._conditions if name in chosen)
                    if other != scope and other in self._places:
                        yield other
