"""Finds a wrong input from the rules that cross at it.

If a quantity is wrong, both the price and the weight that come from it fail. One value for the
quantity makes both hold again, and no single change to another cell does.
"""

from collections import defaultdict
from collections.abc import Iterator

import numpy as np

from scrubgym.corruptions.tables.witnesses import adjacent_values
from scrubgym.tables.columns import Column
from scrubgym.tables.rules import Rules
from scrubgym.tables.table import Cells, Context, Indices, Mask, Table, cells_of, is_null

_MAX_CANDIDATES = 2500
"""The most values that are tried in a cell which no rule can be solved for."""
_ROWS_AT_ONCE = 50


def wrong_inputs(column: Column, rules: Rules, table: Table, context: Context) -> dict[int, str]:
    """Return the right value, by position, for each cell of a column that the rules blame."""
    found: dict[int, str] = {}
    for rule in rules.witnessing:
        if column.name in rule.inputs and rule.blames(column.name):
            rows = np.flatnonzero(rule.blamed(table, column, context))
            solved = zip(rows.tolist(), rule.solve_rows(table, column, context, rows), strict=True)
            found |= {row: value for row, value in solved if column.admits(value)}
    if column.name in rules.crossings:
        found |= _Crossing(column, rules, context).culprits(table)
    return found


class _Crossing:
    def __init__(self, column: Column, rules: Rules, context: Context) -> None:
        self._column, self._rules, self._context = column, rules, context
        self._linked = rules.linked(column.name)
        self._checks = [
            rule
            for rule in rules.witnessing
            if rule.column in self._linked and rule.scope in ("row", "tables")
        ]

    def culprits(self, table: Table) -> dict[int, str]:
        name, found = self._column.name, {}
        reading = [name in rule.inputs for rule in self._checks]
        several = self._broken(table)[reading].sum(axis=0) >= 2
        suspects = np.flatnonzero(several & self._column.admitted(table[name]))
        for start in range(0, len(suspects), _ROWS_AT_ONCE):
            part = table.take(rows := suspects[start : start + _ROWS_AT_ONCE])
            others = [self._explanations(other, part) for other in self._linked if other != name]
            for row, values in self._explanations(name, part).items():
                if len(values) == 1 and not any(row in explained for explained in others):
                    found[int(rows[row])] = min(values)
        return found

    def _broken(self, table: Table) -> Mask:
        """Return a row for each rule, and a column for each row of the table."""
        return np.array(
            [r.broken(table, self._rules[r.column], self._context) for r in self._checks]
        )

    def _explanations(self, name: str, part: Table) -> dict[int, set[str]]:
        """Return, for each row, the values of one column with which every rule would hold."""
        column, found = self._rules[name], defaultdict(set)
        apart = [name not in (rule.column, *rule.inputs) for rule in self._checks]
        rows = np.flatnonzero(~self._broken(part)[apart].any(axis=0))
        for tried, values in self._candidates(column, part, rows) if len(rows) else ():
            trial = part.take(tried).with_cells({name: values})
            holds = column.admitted(values) & ~self._broken(trial).any(axis=0)
            for rule in self._checks:  # A lookup does not fail on a key that it lacks.
                if name in rule.inputs and rule.keyed_by:
                    holds &= ~is_null(rule.solve(trial, self._rules[rule.column], self._context))
            for row, value in zip(tried[holds].tolist(), values[holds], strict=True):
                found[row].add(str(column.canonical(value)))
        return found

    def _candidates(
        self, column: Column, part: Table, rows: Indices
    ) -> Iterator[tuple[Indices, Cells]]:
        """Yield rows with a value to try in each: what the rules give, or else every value."""
        solving = [rule for rule in self._checks if rule.solves(column.name)]
        for rule in solving:
            solved = rule.solve_rows(part, column, self._context, rows)
            yield from ((rows, values) for values in (solved, *adjacent_values(column, solved)))
        if not solving and 0 < len(every := self._every_value(column)) <= _MAX_CANDIDATES:
            yield np.repeat(rows, len(every)), np.tile(every, len(rows))

    def _every_value(self, column: Column) -> Cells:
        for reference in self._rules.references:
            if reference.column == column.name:
                return self._context[reference.table][reference.key]
        low, high = column.bounds
        if column.type == "int" and high - low < _MAX_CANDIDATES:
            return cells_of(map(str, range(int(low), int(high) + 1)))
        return cells_of(column.labels or ())
