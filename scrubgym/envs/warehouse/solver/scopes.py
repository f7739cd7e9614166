"""Scopes: the sets of rows that share the values of up to three labels."""

from collections.abc import Iterator, Sequence
from itertools import combinations

import numpy as np

from scrubgym.events.table import Events, Indices, Mask

MAX_CONDITIONS = 3
MIN_ROWS = 8
"""No incident hits fewer rows, so smaller scopes are not searched."""

Scope = tuple[tuple[str, int], ...]
"""Pairs of a label and its code, in the order of the table's labels."""


def rows_in(scope: Scope, events: Events) -> Mask:
    inside = np.ones(len(events), np.bool_)
    for label, code in scope:
        inside &= events[label] == code
    return inside


def label_sets(labels: Sequence[str]) -> list[tuple[str, ...]]:
    return [names for size in range(MAX_CONDITIONS + 1) for names in combinations(labels, size)]


class ScopeIndex:
    """Numbers the scopes of a table, so that sums over all of them take one pass over the rows."""

    def __init__(self, events: Events) -> None:
        self._sizes = {label.name: len(label.values) for label in events.schema.labels}
        self._label_sets = label_sets(list(self._sizes))
        self.scopes: list[Scope | None] = [None]
        """By number. Number 0 stands for every scope that is too small."""
        self.numbers = np.empty((len(self._label_sets), len(events)), np.int32)
        """For each set of labels, the number of the scope that each row is in."""
        self._places: dict[Scope, tuple[int, int]] = {}
        for position, names in enumerate(self._label_sets):
            shape = [self._sizes[name] for name in names]
            keys = np.zeros(len(events), np.int64)
            for name, size in zip(names, shape, strict=True):
                keys = keys * size + events[name]
            counts = np.bincount(keys)
            numbering = np.zeros(len(counts), np.int32)
            for key in np.flatnonzero(counts >= MIN_ROWS).tolist():
                scope = tuple(zip(names, map(int, np.unravel_index(key, shape)), strict=True))
                numbering[key] = len(self.scopes)
                self._places[scope] = position, len(self.scopes)
                self.scopes.append(scope)
            self.numbers[position] = numbering[keys]

    def holds(self, scope: Scope, rows: Indices) -> Mask:
        position, number = self._places.get(scope, (0, -1))
        inside: Mask = self.numbers[position].take(rows) == number
        return inside

    def sets_within(self, labels: Sequence[str]) -> list[int]:
        """The positions of the sets of labels that use no others."""
        return [at for at, names in enumerate(self._label_sets) if set(names) <= set(labels)]

    def neighbours(self, scope: Scope, labels: Sequence[str]) -> Iterator[Scope]:
        """The scopes with one condition dropped, added or replaced."""
        shorter = [scope[:at] + scope[at + 1 :] for at in range(len(scope))]
        yield from shorter
        for kept in map(dict, [scope, *shorter]):
            for label in (label for label in labels if label not in kept):
                for code in range(self._sizes[label]):
                    conditions = kept | {label: code}
                    other = tuple((n, conditions[n]) for n in self._sizes if n in conditions)
                    if other != scope and other in self._places:
                        yield other
