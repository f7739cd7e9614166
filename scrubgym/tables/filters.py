"""Choosing and ordering the rows of a table by the values of a column."""

import operator
from typing import Literal, Self

import numpy as np
from pydantic import model_validator

from scrubgym.errors import ActionError
from scrubgym.tables import numbers, patterns
from scrubgym.tables.operations.base import OperationContext, Params, Text
from scrubgym.tables.table import Cell, Cells, Indices, Mask, factorized, floats, is_null

_COMPARISONS = {"<": operator.lt, "<=": operator.le, ">": operator.gt, ">=": operator.ge}

Operator = Literal["==", "!=", "<", "<=", ">", ">=", "contains", "shape", "not_shape"]


class Condition(Params):
    """A test of one column, which is by default the action's. A null `value` means a null cell."""

    column: Text | None = None
    op: Operator = "=="
    value: Text | None

    @model_validator(mode="after")
    def _compares_null_only_for_equality(self) -> Self:
        if self.value is None and self.op not in ("==", "!="):
            raise ValueError(f"`{self.op}` needs a value that is not null")
        return self

    def rows(self, context: OperationContext) -> Mask:
        column = context.find(self.column) if self.column else context.column
        cells = context.table[column.name]
        if self.op in ("==", "!="):
            equal: Mask = cells == (self.value or None)
            if column.name in context.rules.by_name and column.is_number:
                equal |= floats(cells) == numbers.approximate(self.value)
            return equal if self.op == "==" else ~equal
        if self.op in _COMPARISONS and not np.isnan(bound := numbers.approximate(self.value)):
            within: Mask = _COMPARISONS[self.op](floats(cells), bound)
            return within
        if self.op in _COMPARISONS and column.name in context.rules.by_name and column.is_number:
            raise ActionError(f"`{column.name}` is a number column, so `value` must be a number.")
        distinct, places = factorized(cells)
        return np.fromiter(map(self._matches, distinct), np.bool_, len(distinct))[places]

    def _matches(self, cell: Cell) -> bool:
        if cell is None or self.value is None:
            return False
        if self.op == "contains":
            return self.value.casefold() in cell.casefold()
        if self.op in ("shape", "not_shape"):
            return (patterns.shape(cell) == self.value) == (self.op == "shape")
        return bool(_COMPARISONS[self.op](cell, self.value))


def sorted_rows(cells: Cells, *, descending: bool) -> Indices:
    """Return row positions with the numbers in order, then other text in order, then the nulls."""
    values, nulls = floats(cells), is_null(cells)
    is_number = ~np.isnan(values)
    groups = ((is_number, values), (~is_number & ~nulls, cells))
    ordered = [
        row
        for chosen, keys in groups
        for row in sorted(np.flatnonzero(chosen).tolist(), key=keys.item, reverse=descending)
    ]
    return np.array([*ordered, *np.flatnonzero(nulls)], np.int64)
