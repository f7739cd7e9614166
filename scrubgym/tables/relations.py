"""The rules that tie one column to others, in the same table or in a context table."""

import json
from collections.abc import Mapping
from dataclasses import dataclass, replace
from decimal import Decimal
from functools import reduce
from typing import Annotated, Literal, Self

import numpy as np
from numpy.typing import NDArray
from pydantic import Field

from scrubgym.tables import dates, numbers
from scrubgym.tables.columns import Column
from scrubgym.tables.table import Cells, Context, Mask, Table, cells_of, floats, is_null

Names = Mapping[str, str]


@dataclass(frozen=True)
class Foreign:
    """A column of a context table, and the key by which its rows are found."""

    table: str
    key: str
    column: str

    def mapping(self, context: Context) -> dict[str | None, str | None]:
        table = context[self.table]
        return dict(zip(table[self.key].tolist(), table[self.column].tolist(), strict=True))

    def describe(self, via: str) -> str:
        return f"the `{self.column}` of the row of `{self.table}` whose `{self.key}` is `{via}`"


@dataclass(frozen=True)
class Reference:
    """Each value is the key of a row in a context table."""

    column: str
    table: str
    key: str
    rule: Literal["reference"] = "reference"

    @property
    def inputs(self) -> tuple[str, ...]:
        return ()

    def expected(self, table: Table, context: Context) -> Cells:
        keys = Foreign(self.table, self.key, self.key).mapping(context)
        return cells_of(map(keys.get, table[self.column].tolist()))

    def broken(self, table: Table, column: Column, context: Context) -> Mask:
        return is_null(self.expected(table, context)) & ~is_null(table[self.column])

    def describe(self) -> str:
        return f"`{self.column}` is a `{self.key}` of the table `{self.table}`"

    def renamed(self, names: Names) -> Self:
        return replace(self, column=names[self.column])


@dataclass(frozen=True)
class Lookup:
    """The value follows from another column's, through a map or a context table."""

    column: str
    of: str
    map: Mapping[str, str] | None = None
    source: Foreign | None = None
    rule: Literal["lookup"] = "lookup"

    @property
    def inputs(self) -> tuple[str, ...]:
        return (self.of,)

    def expected(self, table: Table, context: Context) -> Cells:
        mapping = self.source.mapping(context) if self.source else self.map or {}
        return cells_of(mapping.get(cell) for cell in table[self.of].tolist())

    def broken(self, table: Table, column: Column, context: Context) -> Mask:
        cells, expected = table[self.column], self.expected(table, context)
        broken: Mask = (cells != expected) & ~is_null(expected) & column.admitted(cells)
        for row in np.flatnonzero(broken):
            broken[row] = column.canonical(cells[row]) != column.canonical(expected[row])
        return broken

    def describe(self) -> str:
        if self.source:
            return f"`{self.column}` is {self.source.describe(self.of)}"
        pairs = json.dumps(self.map, ensure_ascii=False)
        return f"`{self.column}` follows from `{self.of}`: {pairs}"

    def renamed(self, names: Names) -> Self:
        return replace(self, column=names[self.column], of=names[self.of])


@dataclass(frozen=True)
class Formula:
    """The value is the sum or the product of other columns, rounded to its own decimals."""

    column: str
    operator: Literal["+", "*"]
    operands: tuple[str, ...]
    rule: Literal["formula"] = "formula"

    @property
    def inputs(self) -> tuple[str, ...]:
        return self.operands

    def expression(self, name: str) -> str:
        """The arithmetic that gives one of the formula's columns from the others."""
        if name == self.column:
            return f" {self.operator} ".join(f"`{operand}`" for operand in self.operands)
        inverse = {"+": " - ", "*": " / "}[self.operator]
        return inverse.join(f"`{term}`" for term in (self.column, *self.operands) if term != name)

    def solve(self, column: Column, table: Table, row: int) -> str | None:
        """Compute `expression` for one row, or return None if it has no result there."""
        others = [term for term in (self.column, *self.operands) if term != column.name]
        values = [numbers.exact(table[name][row]) for name in others]
        known: list[Decimal] = [value for value in values if value is not None]
        if len(known) < len(values):
            return None
        exact, forward = numbers.EXACT, column.name == self.column
        if self.operator == "+":
            step = exact.add if forward else exact.subtract
        elif forward or all(known[1:]):
            step = exact.multiply if forward else exact.divide
        else:
            return None
        return numbers.write(reduce(step, known), column.places)

    def difference(self, table: Table, column: Column) -> NDArray[np.float64]:
        """Return each row's error in units of the last decimal, or NaN if a value is not a
        number.
        """
        combine = np.add if self.operator == "+" else np.multiply
        with np.errstate(all="ignore"):
            result = combine.reduce([floats(table[name]) for name in self.operands])
            # The second term allows for floating-point error on very large numbers.
            unit = 10.0**-column.places + np.abs(result) * 1e-12
            difference: NDArray[np.float64] = (floats(table[self.column]) - result) / unit
        return difference

    def broken(self, table: Table, column: Column, context: Context) -> Mask:
        return np.abs(self.difference(table, column)) > ROUNDING

    def describe(self) -> str:
        return f"`{self.column}` = {self.expression(self.column)}"

    def renamed(self, names: Names) -> Self:
        operands = tuple(names[operand] for operand in self.operands)
        return replace(self, column=names[self.column], operands=operands)


ROUNDING = 0.501
"""The largest `Formula.difference` that rounding explains."""


@dataclass(frozen=True)
class After:
    """The date is not before the one in `other`, or the one that `other` refers to."""

    column: str
    other: str
    source: Foreign | None = None
    rule: Literal["after"] = "after"

    @property
    def inputs(self) -> tuple[str, ...]:
        return (self.other,)

    def earliest(self, table: Table, context: Context) -> Cells:
        if self.source is None:
            return table[self.other]
        return cells_of(map(self.source.mapping(context).get, table[self.other].tolist()))

    def broken(self, table: Table, column: Column, context: Context) -> Mask:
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

    def describe(self) -> str:
        start = self.source.describe(self.other) if self.source else f"`{self.other}`"
        return f"`{self.column}` is not before {start}"

    def renamed(self, names: Names) -> Self:
        return replace(self, column=names[self.column], other=names[self.other])


Relation = Annotated[Reference | Lookup | Formula | After, Field(discriminator="rule")]
Derivation = Lookup | Formula
