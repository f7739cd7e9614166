"""A value that follows from another column's."""

import json
from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from numpy.typing import NDArray
from pydantic import Field

from scrubgym.core.bundle import Expectation
from scrubgym.errors import suggest
from scrubgym.tables.columns import Column
from scrubgym.tables.rules.base import Aspect, Drawing, Rule, equal_to_helper
from scrubgym.tables.rules.declaration import Declaration, Schema, refuse_fill_policy
from scrubgym.tables.rules.foreign import Foreign
from scrubgym.tables.table import Cells, Context, Mask, Table, cells_of, is_null


class LookupDeclaration(Declaration):
    of: str = Field(description="A label column with `map`, or a `ref` column with `take`.")
    map: dict[str, str] = Field({}, description="The value for each label.")
    take: str | None = Field(None, description="The column to take from the row referred to.")

    def needs(self, schema: Schema) -> tuple[str, ...]:
        return (self.of,)

    def declare(self, column: Column, schema: Schema) -> tuple[Rule, Column]:
        refuse_fill_policy(column)
        if bool(self.map) == bool(self.take):
            raise ValueError("give either `map` or `take`.")
        if self.take:
            rule = Lookup(
                column.name, self.of, source=(source := schema.foreign(self.of, self.take))
            )
            implied = replace(
                schema.column_of(source), name=column.name, unique=False, if_lost=None
            )
        else:
            self._check_map(schema.columns[self.of].labels)
            rule = Lookup(column.name, self.of, self.map)
            implied = Column(column.name, "choice", values=tuple(dict.fromkeys(self.map.values())))
        return rule, implied if column.name in schema.untyped else column

    def _check_map(self, labels: tuple[str, ...] | None) -> None:
        if labels is None:
            raise ValueError(f"`map` needs {self.of!r} to be a column of declared labels.")
        if unknown := [key for key in self.map if key not in labels]:
            hint = suggest(unknown[0], labels)
            raise ValueError(f"{unknown[0]!r} is not a label of {self.of!r}. {hint}")
        if unmapped := [label for label in labels if label not in self.map]:
            raise ValueError(f"add {unmapped[0]!r} to `map`.")


@dataclass(frozen=True)
class Lookup(Rule):
    """The value follows from another column's, through a map or a context table."""

    kind = "lookup"
    declaration = LookupDeclaration
    input_fields = ("of",)

    of: str
    map: Mapping[str, str] | None = None
    source: Foreign | None = None

    @property
    def tables(self) -> tuple[str, ...]:
        return (self.source.table,) if self.source else ()

    @property
    def copied_from(self) -> Foreign | None:
        return self.source

    def describe(self) -> str:
        if self.source:
            return f"`{self.column}` is {self.source.describe(self.of)}"
        pairs = json.dumps(self.map, ensure_ascii=False)
        return f"`{self.column}` follows from `{self.of}`: {pairs}"

    def broken(self, table: Table, column: Column, context: Context) -> Mask:
        cells, expected = table[self.column], self.solve(table, column, context)
        broken: Mask = (cells != expected) & ~is_null(expected) & column.admitted(cells)
        for row in np.flatnonzero(broken):
            broken[row] = column.canonical(cells[row]) != column.canonical(expected[row])
        return broken

    def expectation(self, helper: str) -> Expectation:
        return equal_to_helper(self, helper)

    def helper_values(self, table: Table, column: Column, context: Context) -> NDArray[Any]:
        return column.parsed(self.solve(table, column, context))

    def settled(self, column: Column, drawing: Drawing) -> Column:
        if self.source is None:
            return column
        return replace(column, values=drawing.column_of(self.source).values)

    def generate(self, table: Table, column: Column, drawing: Drawing) -> Cells:
        return self.solve(table, column, drawing.context)

    def solves(self, name: str) -> bool:
        return name == self.column

    def solve(self, table: Table, column: Column, context: Context) -> Cells:
        if self.source:
            return self.source.at(table[self.of], context)
        return cells_of(map((self.map or {}).get, table[self.of].tolist()))

    def repair(self, name: str) -> dict[str, Any]:
        if (source := self.source) is None:
            return {"lookup": {"of": self.of, "map": dict(self.map or {})}}
        where = {"table": source.table, "key": source.key, "take": source.column}
        return {"lookup": {"of": self.of, **where}}

    @property
    def aspect(self) -> Aspect | None:
        return None if self.source else "lookups"

    @property
    def keyed_by(self) -> tuple[str, ...]:
        return (self.of,)
