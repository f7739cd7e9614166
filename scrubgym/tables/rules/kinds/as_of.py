"""A lookup as of a date, such as the price that was in force on the day of an order."""

from dataclasses import dataclass, replace

import numpy as np
from pydantic import Field

from scrubgym.tables.arithmetic import instants
from scrubgym.tables.columns import Column
from scrubgym.tables.rules.base import ComputedRule, Drawing, Rule
from scrubgym.tables.rules.declaration import ColumnNames, Declaration, Schema
from scrubgym.tables.rules.foreign import Foreign, among, keys_of, matching, names_in, taken
from scrubgym.tables.table import Cells, Context, Indices, Mask, Table


class AsOfDeclaration(Declaration):
    table: str = Field(description="A table above, with a row for each change of the value.")
    take: str = Field(description="Its column of values.")
    since: str = Field(description="Its column of the dates from which each value applies.")
    date: str = Field(description="This table's column of dates.")
    of: ColumnNames = Field((), description="This table's columns that must match too.")
    key: ColumnNames = Field((), description="Their names in `table`, if those differ.")

    def needs(self, schema: Schema) -> tuple[str, ...]:
        return (*self.of, self.date)

    def declare(self, column: Column, schema: Schema) -> tuple[Rule, Column]:
        self.refuse_fill_policy(column)
        source = schema.matched(self.table, self.of, self.key or self.of, self.take)
        for dated in (schema.columns[self.date], schema.column_in(self.table, self.since)):
            if not dated.is_date:
                raise ValueError(f"{dated.name!r} is not a date column.")
        return AsOf(column.name, self.of, self.date, source, self.since), column


@dataclass(frozen=True)
class AsOf(ComputedRule):
    """The value comes from the latest matching row of a context table that is not after a date."""

    kind = "as_of"
    declaration = AsOfDeclaration
    input_fields = ("of", "date")

    of: tuple[str, ...]
    date: str
    source: Foreign
    since: str

    @property
    def tables(self) -> tuple[str, ...]:
        return (self.source.table,)

    def describe(self) -> str:
        whose = f"{matching(names_in(self.source.key), self.of)}, " if self.of else ""
        return (
            f"`{self.column}` is the `{self.source.column}` of the row of `{self.source.table}` "
            f"{whose}with the latest `{self.since}` that is not after `{self.date}`"
        )

    def settled(self, column: Column, drawing: Drawing) -> Column:
        return replace(column, values=drawing.column_of(self.source).values or column.values)

    def solve(self, table: Table, column: Column, context: Context) -> Cells:
        return taken(context[self.source.table][self.source.column], self._rows(table, context))

    def rows_read(self, table: Table, context: Context) -> dict[str, Mask]:
        return {self.source.table: among(self._rows(table, context), context[self.source.table])}

    def _rows(self, table: Table, context: Context) -> Indices:
        """Sort both tables' rows together, and give each of ours the last of theirs before it."""
        history = context[self.source.table]
        keys = [*keys_of(history, names_in(self.source.key)), *keys_of(table, self.of)]
        numbers = {key: number for number, key in enumerate(dict.fromkeys(keys))}
        groups = np.fromiter(map(numbers.get, keys), np.int64, len(keys))
        times = np.concatenate([instants(history[self.since]), instants(table[self.date])])
        order = np.lexsort((times, groups))  # It is stable, so on one date theirs come first.
        latest = np.maximum.accumulate(np.where(order < len(history), np.arange(len(order)), -1))
        found = (latest >= 0) & (groups[order[latest]] == groups[order]) & ~np.isnan(times[order])
        rows = np.empty(len(order), np.int64)
        rows[order] = np.where(found, order[latest], -1)
        return rows[len(history) :]
