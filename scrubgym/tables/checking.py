"""Finding which rows of a table violate which rules."""

from collections import Counter
from collections.abc import Callable, Hashable, Sequence
from copy import copy
from dataclasses import dataclass
from functools import partial
from operator import is_
from typing import Literal

import numpy as np

from scrubgym.core.reuse import reusable
from scrubgym.tables.columns import Column
from scrubgym.tables.rules import Rule, Rules
from scrubgym.tables.table import Cells, Context, Mask, Table, is_null

Problem = Literal["missing", "invalid", "repeated", "inconsistent"]


@dataclass(frozen=True)
class Breach:
    """The rows that break one rule. `column` is None for a rule about whole rows."""

    column: str | None
    problem: Problem
    rule: str
    rows: Mask
    count: int


@dataclass
class _Check:
    """One rule and its last result. Checkers can share it, since it compares what it reads."""

    column: str | None
    problem: Problem
    rule: str
    reads: tuple[str, ...]
    run: Callable[[Table], Mask]
    by_cell: bool = False
    """Whether it judges each cell of one column alone."""
    last_read: Sequence[Cells] = ()
    last: Breach | None = None

    def rows(self, table: Table) -> Mask:
        """Where it goes cell by cell, only the cells that differ from the last time are tested."""
        if not (self.by_cell and self.last and len(self.last.rows) == len(table)):
            return self.run(table)
        (name,), rows = self.reads, self.last.rows.copy()
        changed = table[name] != self.last_read[0]
        rows[changed] = self.run(Table({name: table[name][changed]}, table.ids[changed]))
        return rows


class Checker:
    """Checks successive states of one table, rerunning only the checks whose columns changed."""

    def __init__(self, rules: Rules, context: Context) -> None:
        self._last: tuple[Table | None, list[Breach]] = (None, [])
        self._checks = [check for column in rules.columns for check in _column_checks(column)]
        self._checks += [_relation_check(r, rules[r.column], context) for r in rules.relations]
        if len(rules.key) > 1 or (rules.distinct and not rules.key):
            names = rules.key or tuple(rules.by_name)
            rule = "no two rows share a key" if rules.key else "no two rows are the same"
            run = partial(_repeated_rows, names)
            self._checks.append(_Check(None, "repeated", rule, names, run))

    def fork(self) -> "Checker":
        """Return a checker that starts from this one's results, and then shares nothing with it."""
        fork = copy(self)
        fork._checks = [_Check(**vars(check)) for check in self._checks]
        return fork

    def breaches(self, table: Table) -> list[Breach]:
        """Return the rule violations. Rules about a column that the table lacks are skipped."""
        if self._last[0] is not table:
            self._last = (table, self._breaches(table))
        return self._last[1]

    def _breaches(self, table: Table) -> list[Breach]:
        found = []
        for check in self._checks:
            try:
                read = [table.columns[name] for name in check.reads]
            except KeyError:
                continue
            if check.last is None or not all(map(is_, read, check.last_read)):
                check.last, check.last_read = _breach(check, table), read
            if check.last.count:
                found.append(check.last)
        return found


@reusable
def _breach(check: _Check, table: Table) -> Breach:
    rows = check.rows(table)
    return Breach(check.column, check.problem, check.rule, rows, int(np.count_nonzero(rows)))


def repeats(values: Sequence[Hashable]) -> Mask:
    """Mark every occurrence of each non-null value that occurs more than once."""
    if len(set(values)) == len(values):
        return np.zeros(len(values), np.bool_)
    counts = Counter(values)
    counts[None] = 0
    return np.fromiter((counts[value] > 1 for value in values), np.bool_, len(values))


def _repeated_rows(names: Sequence[str], table: Table) -> Mask:
    return repeats(table.tuples(names))


def _invalid(column: Column, table: Table) -> Mask:
    cells = table[column.name]
    invalid = ~column.admitted(cells)
    invalid[invalid] = ~is_null(cells[invalid])
    return invalid


@reusable
def _column_checks(column: Column) -> list[_Check]:
    name = column.name

    def check(problem: Problem, rule: str, run: Callable[[Cells], Mask]) -> _Check:
        return _Check(name, problem, rule, (name,), lambda table: run(table[name]))

    valid = f"`{name}` is valid"
    checks = [_Check(name, "invalid", valid, (name,), partial(_invalid, column), by_cell=True)]
    if not column.nullable:
        checks.append(check("missing", f"`{name}` is not empty", is_null))
    if column.unique:
        checks.append(check("repeated", f"`{name}` is unique", lambda c: repeats(c.tolist())))
    return checks


@reusable
def _relation_check(relation: Rule, column: Column, context: Context) -> _Check:
    run = partial(relation.broken, column=column, context=context)
    reads = (relation.column, *relation.inputs)
    return _Check(relation.column, "inconsistent", relation.describe(), reads, run)
