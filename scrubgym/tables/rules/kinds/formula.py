"""A number that is worked out from other cells of its row."""

import math
from collections.abc import Hashable, Sequence
from dataclasses import dataclass, replace
from decimal import Decimal
from itertools import product
from typing import Any, Literal, Self

import numpy as np
from numpy.typing import NDArray
from pydantic import Field

from scrubgym.core.bundle import Expectation
from scrubgym.tables import numbers
from scrubgym.tables.arithmetic import Floats, computed, evaluated, parsed
from scrubgym.tables.columns import Column, bound_of
from scrubgym.tables.expressions import Expression
from scrubgym.tables.rules.base import Aspect, ComputedRule, Names, Rule
from scrubgym.tables.rules.declaration import Declaration, FormulaText, Schema, require_numbers
from scrubgym.tables.table import Cells, Context, Mask, Table, floats, is_null

ROUNDING = 0.501
"""The largest `Formula.difference` that rounding explains."""

_NOTATION = {
    "//": "`//` divides and rounds down",
    "%": "`%` is the remainder after dividing and rounding down",
    "round(": "round() takes halves away from zero",
    "weekday(": "weekday() is 1 on Monday and 7 on Sunday",
    **{
        f"{unit}(": f"{unit}(a, b) is the time from a to b in {unit}"
        for unit in ("days", "hours", "minutes", "seconds")
    },
}


class FormulaDeclaration(Declaration):
    allows_empty_inputs = True

    formula: FormulaText | None = Field(None, description="Such as `price * (1 - discount)`.")
    sum: tuple[str, ...] = Field((), description="The column is the sum of these.")
    product: tuple[str, ...] = Field((), description="The column is the product of these.")

    def needs(self, schema: Schema) -> tuple[str, ...]:
        return tuple(parsed(self.formula).kinds) if self.formula else self.sum or self.product

    def declare(self, column: Column, schema: Schema) -> tuple[Rule, Column]:
        inputs = [schema.columns[name] for name in self.needs(schema)]
        self.refuse_fill_policy(column, may_be_empty=schema.may_leave_empty(inputs))
        if sum(map(bool, (self.formula, self.sum, self.product))) != 1:
            raise ValueError("give one of `formula`, `sum` and `product`.")
        require_numbers(column)
        if self.formula:
            schema.check_inputs(parsed(self.formula))
            return Formula.of(column.name, self.formula), column
        require_numbers(*inputs)
        rule = Formula(column.name, "+" if self.sum else "*", self.needs(schema))
        ranged = schema.is_drawn and all(None not in (c.min, c.max) for c in inputs)
        return rule, self._with_range(column, inputs) if ranged and not self.when else column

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
class Formula(ComputedRule):
    """The value is a formula's, rounded to the column's decimals.

    A plain sum or product has an `operator`, and an agent can be left to find it in the data.
    """

    kind = "formula"
    declaration = FormulaDeclaration
    input_fields = ("operands",)

    operator: Literal["+", "*"] | None = None
    operands: tuple[str, ...] = ()
    formula: str | None = None

    @classmethod
    def of(cls, column: str, formula: str) -> Self:
        """Return the rule that a column is given by a formula of any form."""
        return cls(column, None, tuple(parsed(formula).kinds), parsed(formula).text())

    @property
    def expression(self) -> Expression:
        return parsed(str(self.formula_for(self.column)))

    def formula_for(self, name: str) -> str | None:
        """Return the formula that gives one of the rule's columns from the others, if any does."""
        if name == self.column:
            return self.formula or f" {self.operator} ".join(f"`{n}`" for n in self.operands)
        if self.operator is None:
            return self.expression.solved_for(name, self.column)
        inverse = {"+": " - ", "*": " / "}[self.operator]
        return inverse.join(f"`{term}`" for term in (self.column, *self.operands) if term != name)

    def renamed(self, names: Names) -> Self:
        return replace(super().renamed(names), formula=self.formula and self.expression.text(names))

    def describe(self) -> str:
        return f"`{self.column}` = {self.formula_for(self.column)}"

    @property
    def conventions(self) -> tuple[str, ...]:
        bare = self.expression.text(dict.fromkeys(self.operands, ""))
        return tuple(f"In a formula, {words}" for sign, words in _NOTATION.items() if sign in bare)

    def difference(self, table: Table, column: Column) -> Floats:
        """Return how far each row is from holding, in units of the last decimal, or NaN."""
        result, cells = evaluated(self.expression, table), table[self.column]
        # The second term allows for the error of floats themselves on very large numbers.
        difference = (floats(cells) - result) / (10.0**-column.places + np.abs(result) * 1e-12)
        if column.nullable:
            difference[is_null(cells) & ~np.isnan(result)] = 1
        return difference

    def broken(self, table: Table, column: Column, context: Context) -> Mask:
        return np.abs(self.difference(table, column)) > ROUNDING

    def expectation(self, helper: str) -> Expectation:
        arguments = {"column": helper, "min_value": -ROUNDING, "max_value": ROUNDING}
        return Expectation("expect_column_values_to_be_between", arguments, self.describe())

    def helper_values(self, table: Table, column: Column, context: Context) -> NDArray[Any]:
        return self.difference(table, column)

    def solves(self, name: str) -> bool:
        return name == self.column or (name in self.operands and bool(self.formula_for(name)))

    def solve(self, table: Table, column: Column, context: Context) -> Cells:
        return computed(parsed(str(self.formula_for(column.name))), table, column.places)

    def repair(self, name: str) -> dict[str, Any]:
        return {"formula": self.formula_for(name)}

    @property
    def aspect(self) -> Aspect | None:
        return "formulas" if self.operator else None

    @property
    def signature(self) -> Hashable:
        return super().signature, self.operator
