"""A foreign key."""

from dataclasses import dataclass, replace
from typing import Any

from numpy.typing import NDArray
from pydantic import Field

from scrubgym.core.bundle import Expectation
from scrubgym.tables.columns import Column
from scrubgym.tables.rules.base import Drawing, Rule, equal_to_helper
from scrubgym.tables.rules.declaration import Declaration, Schema
from scrubgym.tables.rules.foreign import Foreign
from scrubgym.tables.table import Cells, Context, Mask, Table, is_null


class ReferenceDeclaration(Declaration):
    to: str = Field(description="The table whose key the column holds.")

    def needs(self, schema: Schema) -> tuple[str, ...]:
        return ()

    def declare(self, column: Column, schema: Schema) -> tuple[Rule, Column]:
        parent = schema.above(self.to)
        if len(parent.key) != 1:
            raise ValueError(f"the table {self.to!r} needs a key of one column.")
        if not schema.is_drawn and self.to not in schema.sourced:
            raise ValueError(f"this table has a `source`, so {self.to!r} needs one too.")
        if self.when:
            raise ValueError("a reference takes no `when`. An empty cell refers to nothing.")
        (key,) = parent.key
        inherited = replace(parent[key], name=column.name, unique=False, if_lost=column.if_lost)
        return Reference(column.name, self.to, key), inherited


@dataclass(frozen=True)
class Reference(Rule):
    """Each value is the key of a row in a context table."""

    kind = "reference"
    declaration = ReferenceDeclaration

    table: str
    key: str

    @property
    def tables(self) -> tuple[str, ...]:
        return (self.table,)

    @property
    def copied_from(self) -> Foreign:
        return Foreign(self.table, self.key, self.key)

    def describe(self) -> str:
        return f"Every `{self.column}` is in the column `{self.key}` of the table `{self.table}`"

    def broken(self, table: Table, column: Column, context: Context) -> Mask:
        return is_null(self._found(table, context)) & ~is_null(table[self.column])

    def expectation(self, helper: str) -> Expectation:
        return equal_to_helper(self, helper)

    def helper_values(self, table: Table, column: Column, context: Context) -> NDArray[Any]:
        return column.parsed(self._found(table, context))

    def settled(self, column: Column, drawing: Drawing) -> Column:
        return replace(column, pattern=drawing.column_of(self.copied_from).pattern)

    def generate(self, table: Table, column: Column, drawing: Drawing) -> Cells:
        keys = drawing.context[self.table][self.key]
        return drawing.gather(lambda size: drawing.rng.numpy.choice(keys, size))

    def rows_read(self, table: Table, context: Context) -> dict[str, Mask]:
        return self.copied_from.rows_read(table, self.column, context)

    def _found(self, table: Table, context: Context) -> Cells:
        return self.copied_from.at(table, self.column, context)
