"""A column that has no value where a condition holds, as a cancelled flight has no arrival."""

from dataclasses import dataclass

import numpy as np

from scrubgym.tables.columns import Column
from scrubgym.tables.rules.base import Drawing, Rule
from scrubgym.tables.rules.declaration import PresenceDeclaration, Schema
from scrubgym.tables.table import Cells, Context, Mask, Table, is_null


class EmptyDeclaration(PresenceDeclaration):
    def declare(self, column: Column, schema: Schema) -> tuple[Rule, Column]:
        self.check_column(column)
        return Empty(column.name), column


@dataclass(frozen=True)
class Empty(Rule):
    """The cell is empty. Under `when`, it shows that a valid-looking value should not be there."""

    kind = "empty"
    declaration = EmptyDeclaration

    def describe(self) -> str:
        return f"`{self.column}` is left empty"

    def broken(self, table: Table, column: Column, context: Context) -> Mask:
        return ~is_null(table[self.column])

    def generate(self, table: Table, column: Column, drawing: Drawing) -> Cells:
        return np.full(len(table), None, object)
