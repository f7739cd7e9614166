"""A number that is worked out from others in its row."""

import math
from collections.abc import Hashable, Sequence
from dataclasses import dataclass, replace
from decimal import Decimal
from functools import reduce
from itertools import product
from typing import Any, Literal

import numpy as np
from numpy.typing import NDArray
from pydantic import Field

from scrubgym.core.bundle import Expectation
from scrubgym.tables import numbers
from scrubgym.tables.columns import Column, bound_of
from scrubgym.tables.rules.base import Aspect, Drawing, Rule
from scrubgym.tables.rules.declaration import Declaration, Schema, refuse_fill_policy
from scrubgym.tables.table import Cell, Cells, Context, Mask, Table, cells_of, floats

ROUNDING = 0.501
"""The largest `Formula.difference` that rounding explains."""


class FormulaDeclaration(Declaration):
    sum: tuple[str, ...] = Field((), description="The column is the sum of these.")
    product: tuple[str, ...] = Field((), description="The column is the product of these.")

    def needs(self, schema: Schema) -> tuple[str, ...]:
        return self.sum or self.product

    def declare(self, column: Column, schema: Schema) -> tuple[Rule, Column]:
        refuse_fill_policy(column)
        if bool(self.sum) == bool(self.product):
            raise ValueError("give either `sum` or `product`.")
        operands = [schema.columns[name] for name in self.needs(schema)]
        if other := [term.name for term in (*operands, column) if not term.is_number]:
            raise ValueError(f"{other[0]!r} is not a number column.")
        rule = Formula(column.name, "+" if self.sum else "*", self.needs(schema))
        return rule, self._with_range(column, operands) if schema.is_drawn else column

    def _with_range(self, column: Column, operands: Sequence[Column]) -> Column:
        corners = product(*((Decimal(str(c.min)), Decimal(str(c.max))) for c in operands))
        results = [Decimal(sum(corner) if self.sum else math.prod(corner)) for corner in corners]
        low, high = (Decimal(numbers.write(end(results), column.places)) for end in (min, max))
        if float(low) < column.bounds[0] or float(high) > column.bounds[1]:
            raise ValueError(f"its inputs give {low} to {high}. Widen its range, or leave it out.")
        return replace(
            column,
            min=bound_of(low) if column.min is None else column.min,
            max=bound_of(high) if column.max is None else column.max,
        )


@dataclass(frozen=True)
class Formula(Rule):
    """The value is the sum or the product of other columns, rounded to its own decimals."""

    kind = "formula"
    declaration = FormulaDeclaration
    input_fields = ("operands",)

    operator: Literal["+", "*"]
    operands: tuple[str, ...]

    def expression(self, name: str) -> str:
        """Return the arithmetic that gives one of the formula's columns from the others."""
        if name == self.column:
            return f" {self.operator} ".join(f"`{operand}`" for operand in self.operands)
        inverse = {"+": " - ", "*": " / "}[self.operator]
        return inverse.join(f"`{term}`" for term in (self.column, *self.operands) if term != name)

    def describe(self) -> str:
        return f"`{self.column}` = {self.expression(self.column)}"

    def difference(self, table: Table, column: Column) -> NDArray[np.float64]:
        """Return how far each row is from holding, in units of the last decimal, or NaN."""
        combine = np.add if self.operator == "+" else np.multiply
        with np.errstate(all="ignore"):
            result = combine.reduce([floats(table[name]) for name in self.operands])
            # The second term allows for the error of floats themselves on very large numbers.
            unit = 10.0**-column.places + np.abs(result) * 1e-12
            difference: NDArray[np.float64] = (floats(table[self.column]) - result) / unit
        return difference

    def broken(self, table: Table, column: Column, context: Context) -> Mask:
        return np.abs(self.difference(table, column)) > ROUNDING

    def expectation(self, helper: str) -> Expectation:
        arguments = {"column": helper, "min_value": -ROUNDING, "max_value": ROUNDING}
        return Expectation("expect_column_values_to_be_between", arguments, self.describe())

    def helper_values(self, table: Table, column: Column, context: Context) -> NDArray[Any]:
        return self.difference(table, column)

    def generate(self, table: Table, column: Column, drawing: Drawing) -> Cells:
        return self.solve(table, column, drawing.context)

    def solves(self, name: str) -> bool:
        return name in (self.column, *self.operands)

    def solve(self, table: Table, column: Column, context: Context) -> Cells:
        others = [term for term in (self.column, *self.operands) if term != column.name]
        return cells_of(self._solved(column, row) for row in table.tuples(others))

    def _solved(self, column: Column, others: Sequence[Cell]) -> Cell:
        known = [value for value in map(numbers.exact, others) if value is not None]
        if len(known) < len(others):
            return None
        exact, forward = numbers.EXACT, column.name == self.column
        if self.operator == "+":
            step = exact.add if forward else exact.subtract
        elif forward or all(known[1:]):
            step = exact.multiply if forward else exact.divide
        else:
            return None
        return numbers.write(reduce(step, known), column.places)

    def repair(self, name: str) -> dict[str, Any]:
        return {"formula": self.expression(name)}

    @property
    def aspect(self) -> Aspect:
        return "formulas"

    @property
    def signature(self) -> Hashable:
        return super().signature, self.operator
