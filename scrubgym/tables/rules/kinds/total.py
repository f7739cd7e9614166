"""A total over a child table, such as an invoice's amount over its lines."""

from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass
from decimal import Decimal

import numpy as np
from pydantic import Field

from scrubgym.core.reuse import reusable
from scrubgym.errors import suggest
from scrubgym.tables import numbers
from scrubgym.tables.columns import Column
from scrubgym.tables.rules.base import ComputedRule, Rule
from scrubgym.tables.rules.declaration import Declaration, Schema, require_numbers
from scrubgym.tables.rules.ruleset import Rules
from scrubgym.tables.table import Cell, Cells, Context, Mask, Table, cells_of


class TotalDeclaration(Declaration):
    table: str = Field(description="A table below, which has a `ref` to this one.")
    of: str | None = Field(None, description="Its column to add up. Without it, rows are counted.")
    via: str | None = Field(None, description="Its `ref` column, if it has several to this table.")

    def needs(self, schema: Schema) -> tuple[str, ...]:
        return schema.key

    def declare(self, column: Column, schema: Schema) -> tuple[Rule, Column]:
        self.refuse_fill_policy(column)
        require_numbers(column)
        if self.table not in schema.below:
            hint = suggest(self.table, schema.below)
            raise ValueError(f"no table {self.table!r} is declared below this. {hint}")
        references = schema.below[self.table].references
        ways = [name for name, to in references.items() if to == schema.table]
        if len(via := [name for name in ways if self.via in (None, name)]) != 1:
            hint = suggest(self.via or "", ways)
            raise ValueError(f"give `via`, a `ref` of {self.table!r} to this table. {hint}")
        if len(schema.key) != 1:
            raise ValueError("a table with a total needs a key of one column.")
        if schema.is_drawn == (self.table in schema.sourced):
            raise ValueError(f"this table and {self.table!r} need a `source` each, or none.")
        return Total(column.name, schema.key[0], self.table, via[0], self.of), column

    def check(self, tables: Mapping[str, Rules]) -> None:
        if self.of is not None:
            require_numbers(Schema((), {}, tables=tables).column_in(self.table, self.of))


@dataclass(frozen=True)
class Total(ComputedRule):
    """The value is a sum over the rows of a context table that refer to this row, or a count."""

    kind = "total"
    declaration = TotalDeclaration
    input_fields = ("key",)

    key: str
    table: str
    via: str
    of: str | None = None

    @property
    def tables(self) -> tuple[str, ...]:
        return (self.table,)

    def describe(self) -> str:
        what = f"the sum of `{self.of}` over the" if self.of else "the number of"
        rows = f"rows of `{self.table}` whose `{self.via}` is this row's `{self.key}`"
        return f"`{self.column}` is {what} {rows}"

    def solve(self, table: Table, column: Column, context: Context) -> Cells:
        totals = _totals(context[self.table], self.via, self.of, column.places)
        zero = numbers.write(Decimal(0), column.places)
        return cells_of(key and totals.get(key, zero) for key in table[self.key].tolist())

    def rows_read(self, table: Table, context: Context) -> dict[str, Mask]:
        keys, parents = set(table[self.key].tolist()), context[self.table][self.via].tolist()
        return {self.table: np.fromiter(map(keys.__contains__, parents), np.bool_, len(parents))}


@reusable
def _totals(children: Table, via: str, of: str | None, decimals: int) -> Mapping[Cell, str]:
    sums: dict[Cell, Decimal] = defaultdict(Decimal)
    amounts = children[of].tolist() if of else ["1"] * len(children)
    for parent, amount in zip(children[via].tolist(), amounts, strict=True):
        sums[parent] = numbers.EXACT.add(sums[parent], numbers.exact(amount) or 0)
    return {parent: numbers.write(total, decimals) for parent, total in sums.items()}
