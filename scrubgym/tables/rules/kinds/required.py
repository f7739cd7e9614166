"""A column that may be empty, but not where a condition holds."""

from dataclasses import dataclass
from typing import Literal

import numpy as np
from pydantic import Field

from scrubgym.tables.columns import Column, FillPolicy, Statistic
from scrubgym.tables.rules.base import Drawing, Rule
from scrubgym.tables.rules.declaration import PresenceDeclaration, Schema
from scrubgym.tables.table import Cells, Context, Mask, Table, is_null

_OUTCOMES = {
    "drop": "a row that has lost it is dropped",
    "median": "if lost it becomes the column's median",
    "mean": "if lost it becomes the column's mean",
    "mode": "if lost it becomes the column's commonest value",
}


class RequiredDeclaration(PresenceDeclaration):
    fills = False

    if_lost: Literal["drop", Statistic] | None = Field(
        None, description="What the answer holds where a required value is gone for good."
    )

    def declare(self, column: Column, schema: Schema) -> tuple[Rule, Column]:
        self.check_column(column)
        if self.if_lost in ("median", "mean") and not column.is_number:
            raise ValueError(f"only numbers have a {self.if_lost}; use mode or drop.")
        if self.if_lost not in (None, "drop") and column.unique:
            raise ValueError("a unique column cannot be filled alike; use drop.")
        return Required(column.name, self.if_lost), column


@dataclass(frozen=True)
class Required(Rule):
    """The cell is not empty. Under `when`, it tells a lost value from one that never was."""

    kind = "required"
    declaration = RequiredDeclaration

    if_lost: FillPolicy | None = None

    def describe(self) -> str:
        outcome = f", and {_OUTCOMES[self.if_lost]}" if self.if_lost else ""
        return f"`{self.column}` is required{outcome}"

    @property
    def policy(self) -> FillPolicy | None:
        return self.if_lost

    def broken(self, table: Table, column: Column, context: Context) -> Mask:
        return is_null(table[self.column])

    def generate(self, table: Table, column: Column, drawing: Drawing) -> Cells:
        cells = table.columns.get(self.column, np.full(len(table), None))
        return np.where(is_null(cells), drawing.values(), cells)
