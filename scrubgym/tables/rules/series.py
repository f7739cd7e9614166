"""What the rules about a series of rows share."""

from abc import abstractmethod
from dataclasses import dataclass, replace
from typing import ClassVar, Self

import numpy as np
from pydantic import Field

from scrubgym.tables.arithmetic import Floats, cells_for, quantities
from scrubgym.tables.columns import Column
from scrubgym.tables.rules.base import Drawing, Rule, Scope
from scrubgym.tables.rules.declaration import ColumnNames, Declaration, Schema
from scrubgym.tables.rules.groups import Neighbourhood, Series, group_numbers
from scrubgym.tables.table import Cells, Context, Mask, Table, cells_of, is_null

_REACH = 2
"""A wrong value is told from a wrong step by the steps on either side of it."""


class SeriesDeclaration(Declaration):
    within: ColumnNames = Field((), description="The columns whose values each have a series.")

    def needs(self, schema: Schema) -> tuple[str, ...]:
        return self.within


@dataclass(frozen=True, kw_only=True)
class SeriesRule(Rule):
    """A rule about each row and the one before it, among the rows that agree on `within`."""

    input_fields: ClassVar[tuple[str, ...]] = ("within",)

    within: tuple[str, ...] = ()

    @property
    def scope(self) -> Scope:
        return "series"

    def series(self, table: Table) -> Series:
        return Series(group_numbers(table, self.within))

    def neighbourhood(self, table: Table) -> Neighbourhood:
        return self.series(table).neighbourhood(_REACH)

    def consistent_rows(self, table: Table, column: Column, context: Context) -> Mask:
        return self.series(table).longest_runs(self.broken(table, column, context))


@dataclass(frozen=True, kw_only=True)
class SteppingRule(SeriesRule):
    """Each value is the one before it plus a step."""

    start: str | None = None
    """What each group starts from, if that is fixed."""

    @abstractmethod
    def steps(self, table: Table) -> Floats:
        """Return what each row adds to the value before it."""

    def origin(self, column: Column) -> float:
        """Return the value that stands before each group's first row, or NaN if it is free."""
        unbounded = replace(column, min=None, max=None)
        return float(quantities(unbounded, cells_of([self.start]))[0])

    def errors(self, table: Table, column: Column) -> Floats:
        """Return how far each row is from its previous value plus its step, in last decimals."""
        values = quantities(column, table[self.column])
        expected = self.series(table).before(values, self.origin(column)) + self.steps(table)
        return ((values - expected) * 10.0**column.places).round()

    def broken(self, table: Table, column: Column, context: Context) -> Mask:
        return np.abs(self.errors(table, column)) > 0

    def blamed(self, table: Table, column: Column, context: Context) -> Mask:
        """A wrong value breaks its own step and the next one, by opposite amounts."""
        errors = self.errors(table, column)
        blamed: Mask = (np.abs(errors) > 0) & (self.series(table).after(errors) == -errors)
        return blamed

    def narrowed(self, table: Table, column: Column) -> Self:
        """A sample from the middle of a file does not have the rows at which its groups start."""
        first = self.series(table).previous < 0
        return replace(self, start=None) if self.broken(table, column, {})[first].any() else self

    def generate(self, table: Table, column: Column, drawing: Drawing) -> Cells:
        scale = 10.0**column.places
        added = self.series(table).running_total((self.steps(table) * scale).round())
        return cells_for(column, self.origin(column) + added / scale)

    def solves(self, name: str) -> bool:
        return name == self.column

    def solve(self, table: Table, column: Column, context: Context) -> Cells:
        series, steps = self.series(table), self.steps(table)
        values = quantities(column, table[self.column])
        forward = cells_for(column, series.before(values, self.origin(column)) + steps)
        return np.where(is_null(forward), cells_for(column, series.after(values - steps)), forward)
