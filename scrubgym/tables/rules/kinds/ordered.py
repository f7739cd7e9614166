"""A series that never falls, such as the dates of a ledger."""

from dataclasses import dataclass

import numpy as np

from scrubgym.tables.arithmetic import quantities
from scrubgym.tables.columns import Column
from scrubgym.tables.rules.base import Drawing, Rule
from scrubgym.tables.rules.declaration import Schema
from scrubgym.tables.rules.groups import down_the_rows
from scrubgym.tables.rules.series import SeriesDeclaration, SeriesRule
from scrubgym.tables.table import Cells, Context, Mask, Table, is_null


class OrderedDeclaration(SeriesDeclaration):
    fills = False

    def declare(self, column: Column, schema: Schema) -> tuple[Rule, Column]:
        if not (column.is_number or column.is_date):
            raise ValueError(f"{column.name!r} is not a number or date column.")
        return Ordered(column.name, within=self.within), column


@dataclass(frozen=True)
class Ordered(SeriesRule):
    """No value is below the one before it. It cannot give back a lost value, only an order."""

    kind = "ordered"
    declaration = OrderedDeclaration

    def describe(self) -> str:
        return f"{down_the_rows(self.within)}, `{self.column}` never goes back"

    @property
    def conventions(self) -> tuple[str, ...]:
        return ("Two neighbouring values that are out of order belong in each other's cells",)

    def broken(self, table: Table, column: Column, context: Context) -> Mask:
        values = quantities(column, table[self.column])
        return values < self.series(table).before(values)

    def generate(self, table: Table, column: Column, drawing: Drawing) -> Cells:
        cells = table[self.column] if self.column in table.columns else drawing.values()
        values, groups = quantities(column, cells), self.series(table).groups
        rows, ordered = np.flatnonzero(~np.isnan(values)), cells.copy()
        slots = rows[np.argsort(groups[rows], kind="stable")]
        ordered[slots] = cells[rows[np.lexsort((values[rows], groups[rows]))]]
        return ordered

    def blames(self, name: str) -> bool:
        return name == self.column

    def blamed(self, table: Table, column: Column, context: Context) -> Mask:
        return ~is_null(self.solve(table, column, context))

    def solve(self, table: Table, column: Column, context: Context) -> Cells:
        """Exchange each pair of neighbours that is out of order, if that puts it in order."""
        series, cells = self.series(table), table[self.column]
        values = quantities(column, cells)
        before = series.before(values)
        outside = (series.before(before) > values) | (series.after(values) < before)
        later = np.flatnonzero((values < before) & ~outside)
        solved = np.full(len(table), None, object)
        earlier = series.previous[later]
        solved[later], solved[earlier] = cells[earlier], cells[later]
        return solved
