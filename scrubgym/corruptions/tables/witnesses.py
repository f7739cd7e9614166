"""Decides which values can be destroyed, and keeps the cells that witness them intact."""

from collections.abc import Sequence
from decimal import Decimal

import numpy as np

from scrubgym.tables import numbers
from scrubgym.tables.columns import Column
from scrubgym.tables.rules import Rule, Rules
from scrubgym.tables.rules.groups import Neighbourhood
from scrubgym.tables.table import Cells, Context, Indices, Mask, Table, cells_of, is_null


class Witnesses:
    """Among the columns that rules link, a row and its neighbourhood lose at most one value."""

    def __init__(self, rules: Rules, clean: Table, context: Context) -> None:
        self._rules, self._clean, self._context = rules, clean, context
        self.needed = {name: np.zeros(len(clean), np.bool_) for name in clean.columns}
        """For each column, the cells that witness a fault, and so may not be destroyed."""
        self._neighbourhoods = [
            (rule.column, near) for rule in rules.witnessing if (near := rule.neighbourhood(clean))
        ]

    def keep(self, name: str, rows: Indices) -> None:
        """Keep the witnesses of the values that this column has lost in these rows."""
        near = np.concatenate([rows, *(each.around(rows) for each in self._near(name))])
        for linked in self._rules.linked(name):
            self.needed[linked][near] = True

    def isolated(self, name: str, rows: Indices) -> Mask:
        """Choose among these rows so that none witnesses an earlier fault, or another of them."""
        chosen: Mask = ~self.needed[name][rows]
        for near in self._near(name):
            chosen[chosen] = near.apart(rows[chosen])
        return chosen

    def trial(self, name: str, rows: Indices, values: Cells) -> Table:
        """Return the clean table with these values in one column."""
        cells = self._clean[name].copy()
        cells[rows] = values
        return self._clean.with_cells({name: cells})

    def restorable(self, column: Column, rows: Indices, values: Cells) -> Mask:
        """Return which of these isolated cells the rules would give back if they held `values`.

        As in the solver, the first rule that gives any value for a row decides.
        """
        trial, clean = self.trial(column.name, rows, values), self._clean[column.name]
        restorable, undecided = np.zeros(len(rows), np.bool_), np.arange(len(rows))
        for rule in self._rules.witnesses(column.name):
            if not len(open_rows := rows[undecided]):
                break
            solved = rule.solve_rows(trial, column, self._context, open_rows)
            right = _same(column, solved, clean[open_rows])
            if rule.scope in ("group", "series"):
                if (hidden := column.admitted(values[undecided])).any():
                    right &= ~hidden | rule.blamed(trial, column, self._context)[open_rows]
            elif rule.column != column.name:
                right &= self._is_only_solution(rule, column, open_rows)
            restorable[undecided] = right
            undecided = undecided[is_null(solved)]
        return restorable

    def _is_only_solution(self, rule: Rule, column: Column, rows: Indices) -> Mask:
        """A rounded result can fit several inputs, and then it witnesses none of them."""
        part, only = self._clean.take(rows), np.ones(len(rows), np.bool_)
        for cells in adjacent_values(column, part[column.name]):
            changed = part.with_cells({column.name: cells})
            only &= rule.broken(changed, self._rules[rule.column], self._context)
        return only

    def _near(self, name: str) -> list[Neighbourhood]:
        linked = self._rules.linked(name) if self._neighbourhoods else []
        return [near for column, near in self._neighbourhoods if column in linked]


def adjacent_values(column: Column, cells: Cells) -> Sequence[Cells]:
    """Return the cells of a number column less one in their last decimal, and plus one."""
    exact, step = list(map(numbers.exact, cells.tolist())), Decimal(1).scaleb(-column.places)
    return [
        cells_of(n if n is None else f"{numbers.EXACT.add(n, change):f}" for n in exact)
        for change in ((-step, step) if column.is_number else ())
    ]


def _same(column: Column, ours: Cells, theirs: Cells) -> Mask:
    pairs = zip(ours.tolist(), theirs.tolist(), strict=True)
    return np.fromiter((column.canonical(a) == column.canonical(b) for a, b in pairs), np.bool_)
