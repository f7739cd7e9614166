"""Known wrong spellings of a column's values, such as `Kennedy` for `JFK`."""

import json
from dataclasses import dataclass

import numpy as np

from scrubgym.tables.columns import Column
from scrubgym.tables.rewriting import Rewrite, RewriteKeys
from scrubgym.tables.rules.base import Drawing, Rule
from scrubgym.tables.rules.declaration import Declaration, Schema
from scrubgym.tables.table import Cells, Context, Mask, Table, cells_of, factorized, is_null


class AliasDeclaration(Declaration, RewriteKeys):
    fills = False

    def needs(self, schema: Schema) -> tuple[str, ...]:
        return ()

    def declare(self, column: Column, schema: Schema) -> tuple[Rule, Column]:
        return Alias.of(column, self.rewrite()), column


@dataclass(frozen=True)
class Alias(Rule):
    """No cell is a wrong spelling. `rewrite` makes those, and `undo` turns them back."""

    kind = "alias"
    declaration = AliasDeclaration

    rewrite: Rewrite
    undo: Rewrite

    @classmethod
    def of(cls, column: Column, rewrite: Rewrite) -> "Alias":
        """Return the rule against what a rewrite produces. Raises ValueError if it has none."""
        return cls(column.name, rewrite, rewrite.inverse(column))

    @property
    def ties_cells(self) -> bool:
        return False

    def describe(self) -> str:
        if self.undo.map is None:
            return (
                f"In `{self.column}`, a match of the regular expression {self.undo.pattern} is a "
                f"wrong spelling, and is replaced by {_quoted(self.undo.replacement)}"
            )
        pairs = (f"{_quoted(wrong)} for {_quoted(right)}" for wrong, right in self.undo.map.items())
        return f"In `{self.column}`, these are wrong spellings: {', '.join(pairs)}"

    def broken(self, table: Table, column: Column, context: Context) -> Mask:
        return ~is_null(self.solve(table, column, context))

    def generate(self, table: Table, column: Column, drawing: Drawing) -> Cells:
        cells = table[self.column] if self.column in table.columns else drawing.values()
        right = self.solve(table.with_cells({self.column: cells}), column, {})
        return np.where(is_null(right), cells, right)

    def blames(self, name: str) -> bool:
        return name == self.column

    def solve(self, table: Table, column: Column, context: Context) -> Cells:
        distinct, places = factorized(table[self.column])
        return cells_of(cell and self.undo.apply(cell) for cell in distinct.tolist())[places]


def _quoted(text: str | None) -> str:
    return json.dumps(text, ensure_ascii=False)
