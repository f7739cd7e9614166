"""Operations on values that are missing or impossible."""

from decimal import Decimal
from typing import Literal, Self

import numpy as np
from pydantic import Field, model_validator

from scrubgym.errors import ActionError
from scrubgym.tables import numbers
from scrubgym.tables.columns import FillPolicy
from scrubgym.tables.operations.base import Operation, OperationContext, RowIds, Text, Texts
from scrubgym.tables.operations.derivations import by_stated_rule
from scrubgym.tables.table import Cell, Mask, Table, cells_of, floats, is_null
from scrubgym.tables.text import looks_blank

Strategy = Literal[FillPolicy, "rule", "constant"]


class FixMissingValues(Operation):
    guide = (
        "fills empty cells. strategy: median|mean|mode|constant (with value)|rule|empty|drop; "
        "tokens: values to treat as empty; rows: [_row]"
    )

    strategy: Strategy | None = None
    value: Text | None = None
    tokens: Texts | None = None
    rows: RowIds | None = None

    @model_validator(mode="after")
    def _constant_has_value(self) -> Self:
        if self.strategy == "constant" and self.value is None:
            raise ValueError("the strategy `constant` needs `value`")
        return self

    def apply(self, context: OperationContext) -> Table:
        column, values = context.column, context.cells.tolist()
        tokens = set(self.tokens or ())
        if self.tokens is None:
            tokens = {v for v in set(values) if v and not column.admits(v) and looks_blank(v)}
        lost = is_null(context.cells) | np.fromiter(map(tokens.__contains__, values), np.bool_)
        if self.rows is not None:
            lost &= context.select(self.rows)
        strategy = self.strategy or ("constant" if self.value else _stated_strategy(context))
        return _refilled(context, lost, strategy, self.value)


class RemoveOutliers(Operation):
    guide = "method: range|iqr|zscore; threshold; action: fill|blank|clip|drop"

    method: Literal["range", "iqr", "zscore"] | None = None
    threshold: float | None = Field(None, gt=0, le=1000)
    action: Literal["fill", "blank", "clip", "drop"] | None = None

    def apply(self, context: OperationContext) -> Table:
        column = context.number_column()
        low, high = self._limits(context)
        values = floats(context.cells)
        outside = (values < low) | (values > high)
        if self.action == "clip":
            clipped = cells_of(
                numbers.write(Decimal(value), column.places) if out else None
                for value, out in zip(values.clip(low, high).tolist(), outside, strict=True)
            )
            return context.written(clipped, outside)
        if self.action in ("blank", "drop"):
            return _refilled(context, outside, "empty" if self.action == "blank" else "drop")
        return _refilled(context, outside, _stated_strategy(context))

    def _limits(self, context: OperationContext) -> tuple[float, float]:
        column = context.column
        ranged = column.min is not None or column.max is not None
        method = self.method or ("range" if ranged and self.threshold is None else "iqr")
        if method == "range":
            if not ranged:
                raise ActionError(f"The brief states no range for `{column.name}`.")
            return column.bounds
        values = floats(context.cells)
        values = values[~np.isnan(values)]
        if len(values) == 0:
            return -np.inf, np.inf
        if method == "zscore":
            reach = (self.threshold or 3) * values.std()
            return values.mean() - reach, values.mean() + reach
        lower, upper = np.percentile(values, [25, 75])
        reach = (self.threshold or 1.5) * (upper - lower)
        return lower - reach, upper + reach


def _stated_strategy(context: OperationContext) -> Strategy:
    column = context.column
    if context.rules.derivation(column.name):
        return "rule"
    return column.if_lost or ("median" if column.is_number else "mode")


def _refilled(
    context: OperationContext, lost: Mask, strategy: Strategy, constant: Cell = None
) -> Table:
    if strategy == "drop":
        return context.table.take(~lost) if lost.any() else context.table
    if strategy == "rule":
        derived = by_stated_rule(context, lost)
        return context.written(derived, lost & ~is_null(derived))
    value = constant if strategy == "constant" else None
    if strategy in ("median", "mean", "mode"):
        column = context.column if strategy == "mode" else context.number_column()
        if (value := column.statistic(strategy, context.given)) is None:
            raise ActionError(f"`{column.name}` has no valid value to take a {strategy} of.")
    return context.written(cells_of([value or None]), lost)
