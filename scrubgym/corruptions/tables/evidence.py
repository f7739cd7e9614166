"""Limits the faults so that enough clean rows remain to infer each rule that is not stated."""

from collections import Counter
from collections.abc import Hashable, Iterator, Mapping

from scrubgym.tables.discovery import quorum
from scrubgym.tables.rules import Rules
from scrubgym.tables.table import Cell, Table

_COLUMN_RULE_SHARE = 0.3
_RELATION_SHARE = 0.15


class Evidence:
    """A budget of faults for each column, label and lookup key that shows an unstated rule."""

    def __init__(self, seed: Table, stated: Rules, knowable: Rules) -> None:
        self._seed = seed
        self._quorum = quorum(len(seed))
        self._left: dict[Hashable, int] = {}
        self._grouped_by: dict[str, list[str]] = {}
        self._labels: dict[str, tuple[str, ...]] = {}

        for column in knowable.columns:
            if column != stated[column.name]:
                self._left[column.name] = int(len(seed) * _COLUMN_RULE_SHARE)
            if column.values != stated[column.name].values:
                self._labels[column.name] = column.values or ()
                # Added rows raise the quorum a little, so each label keeps more than it needs now.
                self._group(column.name, by=column.name, keep=self._quorum * 5 // 4)
        for rule in knowable.derivations:
            if rule not in stated.relations:
                self._left[rule.column] = int(len(seed) * _RELATION_SHARE)
                for key in rule.keyed_by:
                    self._group(rule.column, by=key, keep=3)

    def has_budget(self, name: str) -> bool:
        return name in self._left

    def spend(self, row: int, dirty: Mapping[str, Cell]) -> bool:
        """Charge these changes to the budgets. If one has run out, charge none and return False."""
        if self._left.keys().isdisjoint(dirty):
            return True
        accounts = [a for name, value in dirty.items() for a in self._accounts(row, name, value)]
        if any(self._left[account] <= 0 for account in accounts):
            return False
        for account in accounts:
            self._left[account] -= 1
        return True

    def _group(self, name: str, *, by: str, keep: int) -> None:
        self._grouped_by.setdefault(name, []).append(by)
        for value, count in Counter(self._seed[by].tolist()).items():
            self._left[name, by, value] = min(count // 3, count - keep)

    def _accounts(self, row: int, name: str, value: Cell) -> Iterator[Hashable]:
        if name in self._left:
            yield name
        for by in self._grouped_by.get(name, ()):
            yield name, by, self._seed[by][row]
        if name in self._labels and value and value not in self._labels[name]:
            # A misspelling that reached the quorum would be inferred to be a valid label.
            self._left.setdefault((name, value), self._quorum - 1)
            yield name, value
