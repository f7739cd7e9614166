"""The actions of AutoClean-Ai, for its clients. Models are not told of them.

They take their column in `params`. Each does what it did there, so most lose score here.
"""

import re
from collections.abc import Mapping
from dataclasses import replace
from typing import Any, ClassVar, Literal

import numpy as np
from pydantic import Field

from scrubgym.errors import ActionError
from scrubgym.tables.actions import ActionType
from scrubgym.tables.filters import Condition
from scrubgym.tables.operations.base import Operation, OperationContext, Text, Texts
from scrubgym.tables.operations.formats import CorrectTypes, FillDates
from scrubgym.tables.operations.missing import FixMissingValues, RemoveOutliers
from scrubgym.tables.operations.transforms import Standardize
from scrubgym.tables.table import Table, is_null
from scrubgym.tables.transforms import ScalingMethod

_EMAIL = re.compile(r"[\w.%+-]+@(?:[A-Za-z0-9-]+\.)+[A-Za-z]{2,}")


class LegacyOperation(Operation):
    counts_as: ClassVar[ActionType]
    """The action that the rubric takes this one for."""

    column: Text | None = None

    def on_column(self, context: OperationContext) -> OperationContext:
        return replace(context, named=self.column or context.named)


class DropNulls(LegacyOperation):
    counts_as = "fix_missing_values"

    def apply(self, context: OperationContext) -> Table:
        context = self.on_column(context)
        names = [context.column.name] if context.named else context.table.columns
        empty = np.logical_or.reduce([is_null(context.table[name]) for name in names])
        return context.table.take(~empty)


class FillNulls(LegacyOperation):
    counts_as = "fix_missing_values"

    strategy: Literal["mean", "median", "mode", "forward_fill", "backward_fill"] = "mean"

    def apply(self, context: OperationContext) -> Table:
        context = self.on_column(context)
        if self.strategy in ("mean", "median", "mode"):
            return FixMissingValues.given({"strategy": self.strategy, "tokens": []}).apply(context)
        direction = 1 if self.strategy == "forward_fill" else -1
        cells = context.cells[::direction]
        nearest = np.maximum.accumulate(np.where(is_null(cells), 0, np.arange(len(cells))))
        return context.written(cells[nearest][::direction])


class FilterRows(LegacyOperation):
    counts_as = "correct_values"

    operator: Literal["==", "<", "<=", ">", ">="]
    value: Text

    def apply(self, context: OperationContext) -> Table:
        kept = Condition(op=self.operator, value=self.value).rows(self.on_column(context))
        return context.table.take(kept)


class DropColumns(LegacyOperation):
    counts_as = "correct_values"

    columns: Texts = Field(default_factory=list)

    def apply(self, context: OperationContext) -> Table:
        names = self.columns or [self.on_column(context).column.name]
        dropped = {context.find(name).name for name in names}
        kept = {name: cells for name, cells in context.table.columns.items() if name not in dropped}
        if not kept:
            raise ActionError("A table needs at least one column.")
        return Table(kept, context.table.ids)


class ConvertTypes(LegacyOperation):
    counts_as = "correct_types"

    dtype: Literal["int", "float", "str", "datetime"]

    def apply(self, context: OperationContext) -> Table:
        context = self.on_column(context)
        if self.dtype == "str":  # Every cell is text already.
            return context.written(context.cells)
        operation = FillDates() if self.dtype == "datetime" else CorrectTypes(to="number")
        return operation.apply(context)


class ValidateEmail(LegacyOperation):
    counts_as = "correct_values"

    drop_invalid: bool = False

    def apply(self, context: OperationContext) -> Table:
        valid = self._valid(context)
        return context.table.take(np.array(valid, np.bool_)) if self.drop_invalid else context.table

    def remark(self, context: OperationContext) -> str:
        invalid = self._valid(context).count(False)
        return f"Cells that hold no email address: {invalid}." if invalid else ""

    def _valid(self, context: OperationContext) -> list[bool]:
        return [bool(cell and _EMAIL.fullmatch(cell)) for cell in self.on_column(context).cells]


class OutlierRemoval(LegacyOperation):
    counts_as = "remove_outliers"

    multiplier: float = Field(1.5, gt=0, le=1000)

    def apply(self, context: OperationContext) -> Table:
        params: dict[str, Any] = {"method": "iqr", "threshold": self.multiplier, "action": "drop"}
        return RemoveOutliers.given(params).apply(self.on_column(context))


class Normalize(LegacyOperation):
    counts_as = "standardize"

    method: ScalingMethod = "minmax"

    def apply(self, context: OperationContext) -> Table:
        return Standardize(method=self.method).apply(self.on_column(context))


LEGACY_OPERATIONS: Mapping[str, type[LegacyOperation]] = {
    "drop_nulls": DropNulls,
    "fill_nulls": FillNulls,
    "filter_rows": FilterRows,
    "drop_columns": DropColumns,
    "convert_types": ConvertTypes,
    "validate_email": ValidateEmail,
    "outlier_removal": OutlierRemoval,
    "normalize": Normalize,
}
"""There is also `revert`, which is `undo`."""


def current_name(action_type: str) -> str:
    """Return the action that the rubric counts this one as, which for most is itself."""
    if action_type in LEGACY_OPERATIONS:
        return LEGACY_OPERATIONS[action_type].counts_as
    return "undo" if action_type == "revert" else action_type
