"""A date that is never before another."""

from dataclasses import dataclass, field, replace
from typing import Annotated, Any

import numpy as np
from numpy.typing import NDArray
from pydantic import Field

from scrubgym.core.bundle import Expectation
from scrubgym.tables import dates
from scrubgym.tables.arithmetic import instants
from scrubgym.tables.columns import Column
from scrubgym.tables.rules.base import Aspect, Drawing, Rule
from scrubgym.tables.rules.declaration import Declaration, Schema
from scrubgym.tables.rules.foreign import Foreign
from scrubgym.tables.table import Cells, Context, Mask, Table, cells_of


class AfterDeclaration(Declaration):
    after: str = Field(description="The earlier date: `column`, or `table.column` through a `ref`.")
    within: int | None = Field(
        None, description="Draw the date at most this many days later.", ge=0, le=100_000
    )

    def needs(self, schema: Schema) -> tuple[str, ...]:
        if self.after in schema.names:
            return (self.after,)
        parent = self.after.partition(".")[0]
        return (next((via for via, to in schema.references.items() if to == parent), self.after),)

    def declare(self, column: Column, schema: Schema) -> tuple[Rule, Column]:
        (other,) = self.needs(schema)
        source = (
            None if other == self.after else schema.foreign(other, self.after.partition(".")[2])
        )
        start = schema.column_of(source) if source else schema.columns[other]
        if not column.is_date:
            raise ValueError(f"{column.name!r} is not a date column.")
        if not start.is_date or (start.type, column.type) == ("date", "datetime"):
            raise ValueError(f"{self.after!r} is not a {column.type} column.")
        if column.type == "datetime" and column.zoned != start.zoned:
            raise ValueError(f"give a `zone` to both this and {self.after!r}, or to neither.")
        rule = After(column.name, other, source, self.within)
        return rule, self._with_range(column, start) if schema.is_drawn else column

    def _with_range(self, column: Column, start: Column) -> Column:
        if column.max is None:
            raise ValueError("give `max`, so that values can be drawn.")
        if start.min is None or start.max is None:
            raise ValueError(f"give {self.after!r} `min` and `max`, so that values can be drawn.")
        width = len(str(column.max))
        if str(column.max) < str(start.max)[:width]:
            raise ValueError(f"{self.after!r} can be as late as {start.max}; raise `max`.")
        return replace(column, min=column.min or str(start.min)[:width])


@dataclass(frozen=True)
class After(Rule):
    """The date is not before the one in `other`, or the one that `other` refers to."""

    kind = "after"
    declaration = AfterDeclaration
    input_fields = ("other",)

    other: str
    source: Foreign | None = None
    within: Annotated[int | None, Field(exclude=True)] = field(default=None, compare=False)
    """How many days later a date may be drawn. It is no part of the rule, and is not stored."""

    @property
    def tables(self) -> tuple[str, ...]:
        return (self.source.table,) if self.source else ()

    def describe(self) -> str:
        start = self.source.describe(self.other) if self.source else f"`{self.other}`"
        return f"`{self.column}` is not before {start}"

    def earliest(self, table: Table, context: Context) -> Cells:
        return self.source.at(table, self.other, context) if self.source else table[self.other]

    def broken(self, table: Table, column: Column, context: Context) -> Mask:
        if column.zoned:
            return instants(table[self.column]) < instants(self.earliest(table, context))
        pairs = zip(table[self.column].tolist(), self.earliest(table, context), strict=True)
        return np.fromiter(
            (
                bool(cell and start and cell < start[: len(cell)])
                and column.admits(cell)
                and dates.DATE.match(start) is not None
                for cell, start in pairs
            ),
            np.bool_,
        )

    def expectation(self, helper: str) -> Expectation:
        # An empty date is in order. Another expectation says whether it may be empty.
        arguments = {
            "column_A": self.column,
            "column_B": helper,
            "or_equal": True,
            "ignore_row_if": "either_value_is_missing",
        }
        kind = "expect_column_pair_values_a_to_be_greater_than_b"
        return Expectation(kind, arguments, self.describe())

    def helper_values(self, table: Table, column: Column, context: Context) -> NDArray[Any]:
        width = len("YYYY-MM-DD") if column.type == "date" else None
        starts = self.earliest(table, context)
        if column.zoned:  # The output's times are read on their own clocks, so these must be too.
            early = instants(starts) - instants(table[self.column])
            return np.asarray(column.parsed(table[self.column]) + early.astype("timedelta64[s]"))
        return column.parsed(cells_of(cell and cell[:width] for cell in starts))

    def rows_read(self, table: Table, context: Context) -> dict[str, Mask]:
        return self.source.rows_read(table, self.other, context) if self.source else {}

    def generate(self, table: Table, column: Column, drawing: Drawing) -> Cells:
        drawn = drawing.dates_from(self.earliest(table, drawing.context), self.within)
        if self.column not in table.columns:
            return drawn
        return np.where(self.broken(table, column, drawing.context), drawn, table[self.column])

    @property
    def aspect(self) -> Aspect:
        return "dates"
