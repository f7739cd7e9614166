"""A balance that each row's amount is added to."""

from dataclasses import dataclass

import numpy as np
from pydantic import Field

from scrubgym.tables import numbers
from scrubgym.tables.arithmetic import Floats, written
from scrubgym.tables.columns import Column
from scrubgym.tables.rules.base import Rule
from scrubgym.tables.rules.declaration import Schema, require_numbers
from scrubgym.tables.rules.groups import down_the_rows
from scrubgym.tables.rules.series import SeriesDeclaration, SteppingRule
from scrubgym.tables.table import Cells, Context, Mask, Table, floats


class RunningBalanceDeclaration(SeriesDeclaration):
    of: str = Field(description="The column of amounts.")
    start: str | None = Field(None, description="The opening balance. Drawn tables open at 0.")

    def needs(self, schema: Schema) -> tuple[str, ...]:
        return (*self.within, self.of)

    def declare(self, column: Column, schema: Schema) -> tuple[Rule, Column]:
        self.refuse_fill_policy(column)
        require_numbers(column, amounts := schema.columns[self.of])
        if amounts.places > column.places:
            raise ValueError(f"it needs the {amounts.places} decimals that {self.of!r} has.")
        start = "0" if self.start is None and schema.is_drawn else self.start
        if start is not None and not column.is_typed(start):
            raise ValueError(f"`start` must be a number that the column can hold, not {start!r}.")
        return RunningBalance(column.name, self.of, within=self.within, start=start), column


@dataclass(frozen=True)
class RunningBalance(SteppingRule):
    """Each value is the one before it plus the row's amount. `start` is the opening balance."""

    kind = "running_balance"
    declaration = RunningBalanceDeclaration
    input_fields = ("within", "of")

    of: str

    def describe(self) -> str:
        opening = f", from an opening balance of {self.start}" if self.start else ""
        sum_ = f"the previous `{self.column}` plus this row's `{self.of}`"
        return f"{down_the_rows(self.within)}, `{self.column}` is {sum_}{opening}"

    @property
    def conventions(self) -> tuple[str, ...]:
        return (
            "A wrong running balance breaks its own row and the next. Where only one row breaks, "
            "its amount is wrong",
        )

    def steps(self, table: Table) -> Floats:
        return floats(table[self.of])

    def solves(self, name: str) -> bool:
        return name in (self.column, self.of)

    def solve(self, table: Table, column: Column, context: Context) -> Cells:
        if column.name == self.column:
            return super().solve(table, column, context)
        balances = floats(table[self.column])
        before = self.series(table).before(balances, numbers.approximate(self.start))
        return written(balances - before, column.places)

    def blames(self, name: str) -> bool:
        return self.solves(name)

    def blamed(self, table: Table, column: Column, context: Context) -> Mask:
        """An amount is wrong if the steps before and after it confirm both of its balances."""
        if column.name == self.column:
            return super().blamed(table, column, context)
        series = self.series(table)
        errors = self.errors(table, Column(self.column, "float", decimals=column.places))
        confirmed = (series.before(errors, 0) == 0) & (series.after(errors) == 0)
        blamed: Mask = (np.abs(errors) > 0) & confirmed
        return blamed
