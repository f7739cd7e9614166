"""A functional dependency: rows that describe one thing agree about it."""

from dataclasses import dataclass

import numpy as np
from pydantic import Field

from scrubgym.tables.columns import Column
from scrubgym.tables.rules.base import Drawing, Rule, Scope
from scrubgym.tables.rules.declaration import ColumnNames, Declaration, Schema
from scrubgym.tables.rules.groups import Neighbourhood, group_numbers, in_backticks
from scrubgym.tables.table import (
    Cells,
    Context,
    Indices,
    Mask,
    Table,
    cells_of,
    factorized,
    is_null,
)

_MIN_WITNESSES = 2
"""A value is the group's own only if this many rows have it, and they are a majority."""


class DependencyDeclaration(Declaration):
    fills = False

    of: ColumnNames = Field(min_length=1, description="The columns that decide this one's value.")

    def needs(self, schema: Schema) -> tuple[str, ...]:
        return self.of

    def declare(self, column: Column, schema: Schema) -> tuple[Rule, Column]:
        self.refuse_fill_policy(column, may_be_empty=not schema.is_drawn)
        return Dependency(column.name, self.of), column


@dataclass(frozen=True)
class Dependency(Rule):
    """Rows that agree on `of` have the same value. It is a lookup whose map is in the data."""

    kind = "dependency"
    declaration = DependencyDeclaration
    input_fields = ("of",)

    of: tuple[str, ...]

    @property
    def scope(self) -> Scope:
        return "group"

    def describe(self) -> str:
        return f"Rows with the same {in_backticks(self.of)} have the same `{self.column}`"

    @property
    def conventions(self) -> tuple[str, ...]:
        return ("Where rows that should agree do not, their majority is right",)

    def broken(self, table: Table, column: Column, context: Context) -> Mask:
        """Without a majority, every row of a group that disagrees is broken."""
        _, copies, voters = self._votes(table, column)
        broken: Mask = (copies > 0) & (2 * copies <= voters)
        return broken

    def blamed(self, table: Table, column: Column, context: Context) -> Mask:
        return self.broken(table, column, context) & ~is_null(self.solve(table, column, context))

    def generate(self, table: Table, column: Column, drawing: Drawing) -> Cells:
        cells = table[self.column] if self.column in table.columns else drawing.values()
        groups = group_numbers(table, self.of)
        shared: Cells = cells[np.unique(groups, return_index=True)[1]][groups]
        return shared

    def solves(self, name: str) -> bool:
        return name == self.column

    def solve(self, table: Table, column: Column, context: Context) -> Cells:
        groups, copies, voters = self._votes(table, column)
        winning = (copies >= _MIN_WITNESSES) & (2 * copies > voters)
        agreed = np.full(len(table), None, object)
        agreed[groups[winning]] = table[self.column][winning]
        return agreed[groups]

    def neighbourhood(self, table: Table) -> Neighbourhood:
        return Neighbourhood(group_numbers(table, self.of), 0)

    def _votes(self, table: Table, column: Column) -> tuple[Indices, Indices, Indices]:
        """Return each row's group, how many there share its value, and how many have a value."""
        groups, (distinct, places) = group_numbers(table, self.of), factorized(table[self.column])
        spellings, values = factorized(cells_of(map(column.canonical, distinct)))
        valid = column.admitted(distinct)[places]
        for name in self.of:
            valid &= ~is_null(table[name])
        pairs = np.unique(groups * len(spellings) + values[places], return_inverse=True)[1]
        copies = np.bincount(pairs, valid).astype(np.int64)[pairs] * valid
        return groups, copies, np.bincount(groups, valid).astype(np.int64)[groups]
