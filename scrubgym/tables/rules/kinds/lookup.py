"""A value that follows from those of one or more other columns."""

import json
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray
from pydantic import Field

from scrubgym.core.bundle import Expectation
from scrubgym.errors import suggest
from scrubgym.tables.columns import Column
from scrubgym.tables.rules.base import Aspect, ComputedRule, Drawing, Rule, equal_to_helper
from scrubgym.tables.rules.declaration import ColumnNames, Declaration, Schema
from scrubgym.tables.rules.foreign import Foreign, OneOrSeveral
from scrubgym.tables.rules.groups import in_backticks
from scrubgym.tables.table import Cells, Context, Mask, Table, cells_of, is_null

MAX_ENTRIES = 2000

NestedMap = Mapping[str, Any]
"""Values by the first column's cell. With more columns, each value is a map for the rest."""


def entries_of(nested: Any, depth: int) -> Iterator[tuple[tuple[str, ...], str]]:
    """Yield each value of a map with its keys. Raises ValueError unless it is `depth` deep."""
    if not isinstance(nested, Mapping if depth else str):
        raise ValueError("`map` needs one level for each column of `of`, and then a single value.")
    if isinstance(nested, str):
        yield (), nested
        return
    for key, inner in nested.items():
        yield from (((key, *keys), value) for keys, value in entries_of(inner, depth - 1))


class LookupDeclaration(Declaration):
    allows_empty_inputs = True

    of: ColumnNames = Field(min_length=1, description="The columns that decide the value.")
    map: dict[str, Any] = Field({}, description="The values, nested by each column of `of`.")
    take: str | None = Field(None, description="The column to take from the matching row.")
    table: str | None = Field(None, description="A table above. By default, that of the `ref`.")
    key: ColumnNames = Field((), description="Its columns that `of` matches. By default its key.")

    def needs(self, schema: Schema) -> tuple[str, ...]:
        return self.of

    def declare(self, column: Column, schema: Schema) -> tuple[Rule, Column]:
        inputs = [schema.columns[name] for name in self.of]
        partial = schema.may_leave_empty(inputs)
        self.refuse_fill_policy(column, may_be_empty=partial)
        if bool(self.map) == bool(self.take) or (self.map and (self.table or self.key)):
            raise ValueError("give either `map` or `take`.")
        of, untyped = self.of[0] if len(self.of) == 1 else self.of, column.name in schema.untyped
        if self.take:
            source = self._source(self.take, schema)
            own: dict[str, Any] = {"name": column.name, "if_lost": column.if_lost}
            theirs = replace(schema.column_of(source), unique=False, **own)
            rule = Lookup(column.name, of, source=source, partial=partial or None)
            return rule, theirs if untyped else column
        values = [value for _, value in entries_of(self.map, len(self.of))]
        if len(values) > MAX_ENTRIES:
            raise ValueError(f"`map` may have {MAX_ENTRIES} values; use `table` for more.")
        if schema.is_drawn or untyped:
            _check_labels(self.map, inputs)
        if untyped:
            column = replace(column, type="choice", values=tuple(dict.fromkeys(values)))
        if invalid := [value for value in values if not column.admits(value)]:
            raise ValueError(f"{invalid[0]!r} is not valid here: {column.describe_values()}.")
        return Lookup(column.name, of, self.map, partial=partial or None), column

    def _source(self, take: str, schema: Schema) -> Foreign:
        if self.table is None:
            if len(self.of) > 1 or self.key:
                raise ValueError("give `table`, in which the row is to be found.")
            return schema.foreign(self.of[0], take)
        return schema.matched(self.table, self.of, self.key or schema.above(self.table).key, take)


def _check_labels(nested: NestedMap, inputs: Sequence[Column]) -> None:
    """Values can be drawn only if every combination of labels has an entry."""
    name, labels = inputs[0].name, inputs[0].labels
    if labels is None:
        raise ValueError(f"`map` needs {name!r} to be a column of declared labels.")
    if unknown := [key for key in nested if key not in labels]:
        hint = suggest(unknown[0], labels)
        raise ValueError(f"{unknown[0]!r} is not a label of {name!r}. {hint}")
    if unmapped := [label for label in labels if label not in nested]:
        raise ValueError(f"add {unmapped[0]!r} to `map`.")
    for inner in nested.values() if inputs[1:] else ():
        _check_labels(inner, inputs[1:])


@dataclass(frozen=True)
class Lookup(ComputedRule):
    """The value follows from other columns' values, through a map or a context table."""

    kind = "lookup"
    declaration = LookupDeclaration
    input_fields = ("of",)

    of: OneOrSeveral
    map: NestedMap | None = None
    source: Foreign | None = None
    partial: bool | None = None
    """True if clean rows can lack an entry. Such a row may then hold any value."""

    @property
    def tables(self) -> tuple[str, ...]:
        return (self.source.table,) if self.source else ()

    @property
    def copied_from(self) -> Foreign | None:
        return self.source

    @cached_property
    def entries(self) -> dict[tuple[str | None, ...], str]:
        """The map's values, by the tuple of their keys."""
        return dict(entries_of(self.map or {}, len(self.inputs)))

    def describe(self) -> str:
        if self.source:
            return f"`{self.column}` is {self.source.describe(self.of)}"
        pairs = json.dumps(self.map, ensure_ascii=False)
        return f"`{self.column}` follows from {in_backticks(self.inputs)}: {pairs}"

    def expectation(self, helper: str) -> Expectation:
        return equal_to_helper(self, helper)

    def helper_values(self, table: Table, column: Column, context: Context) -> NDArray[Any]:
        solved = self.solve(table, column, context)
        if self.partial:
            solved = np.where(is_null(solved), table[self.column], solved)
        return column.parsed(solved)

    def settled(self, column: Column, drawing: Drawing) -> Column:
        if self.source is None:
            return column
        return replace(column, values=drawing.column_of(self.source).values or column.values)

    def narrowed(self, table: Table, column: Column) -> Self:
        """The brief needs only those entries of a large map that the rows use."""
        if self.map is None or (len(self.inputs) == 1 and column.values):
            return self
        used, nested = set(table.tuples(self.inputs)), dict[Any, Any]()
        for keys in filter(used.__contains__, self.entries):
            level = nested
            for key in keys[:-1]:
                level = level.setdefault(key, {})
            level[keys[-1]] = self.entries[keys]
        return replace(self, map=nested)

    def rows_read(self, table: Table, context: Context) -> dict[str, Mask]:
        return self.source.rows_read(table, self.of, context) if self.source else {}

    def solve(self, table: Table, column: Column, context: Context) -> Cells:
        if self.source:
            return self.source.at(table, self.of, context)
        return cells_of(map(self.entries.get, table.tuples(self.inputs)))

    def repair(self, name: str) -> dict[str, Any]:
        of = self.of if isinstance(self.of, str) else list(self.of)
        if (source := self.source) is None:
            return {"lookup": {"of": of, "map": dict(self.map or {})}}
        key = source.key if isinstance(source.key, str) else list(source.key)
        return {"lookup": {"of": of, "table": source.table, "key": key, "take": source.column}}

    @property
    def aspect(self) -> Aspect | None:
        return "lookups" if self.map and isinstance(self.of, str) else None

    @property
    def keyed_by(self) -> tuple[str, ...]:
        return self.inputs
