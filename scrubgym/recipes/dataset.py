"""A set of tables, and the rules that their declarations come to."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from functools import cached_property
from graphlib import CycleError
from typing import Self

from pydantic import model_validator

from scrubgym.errors import suggest
from scrubgym.recipes.columns import IdSpec, TextSpec
from scrubgym.recipes.spec import Key, Name, OneOrMore, Spec, SpecError, doc
from scrubgym.recipes.tables import TableSpec
from scrubgym.tables import pattern_parser
from scrubgym.tables.columns import Column
from scrubgym.tables.rules import Rule, Rules
from scrubgym.tables.rules.declaration import Schema


class Dataset(Spec):
    locales: OneOrMore = doc("Faker locales. Each task draws one.", ("en_US",), min_length=1)
    tables: dict[Name, TableSpec] = doc("Each after the tables that it refers to.", {})

    @model_validator(mode="after")
    def _check_tables(self) -> Self:
        _check_locale(self.locales, "locales")
        for name, table in self.tables.items():
            for column, spec in table.columns.items():
                locale = getattr(spec, "locale", None)
                _check_locale([locale] if locale else [], "tables", name, "columns", column)
        _ = self.rules  # Deriving them finds every other mistake.
        return self

    @cached_property
    def rules(self) -> dict[str, Rules]:
        rules: dict[str, Rules] = {}
        sourced = [name for name, table in self.tables.items() if table.source]
        for name, table in self.tables.items():
            schema = replace(table.outline, table=name, columns={}, tables=rules, sourced=sourced)
            rules[name] = _TableReader(table, schema).rules()
        return rules


def _check_locale(locales: Iterable[str], *path: str) -> None:
    from faker.config import AVAILABLE_LOCALES  # Slow to import, and a corpus never needs it.

    for locale in locales:
        if locale not in AVAILABLE_LOCALES:
            raise SpecError(
                f"Faker has no locale {locale!r}. {suggest(locale, AVAILABLE_LOCALES)}", *path
            )


@dataclass
class _TableReader:
    """Turns one table's declarations into rules, refusing those that cannot all hold."""

    table: TableSpec
    schema: Schema

    def rules(self) -> Rules:
        relations: list[Rule] = []
        columns = self.schema.columns
        for name in self._order():
            column, declared = self.table.columns[name].rule(name), self.table.declarations[name]
            for declaration, path in declared:
                with self._blaming(*path):
                    rule, column = declaration.declare(column, self.schema)
                relations.append(rule)
            if self.schema.is_drawn and not (declared and all(d.fills for d, _ in declared)):
                with self._blaming("columns", name):
                    column = self._drawable(column)
            columns[name] = column
        key = self.table.key_columns
        if len(key) == 1:
            columns[key[0]] = replace(columns[key[0]], unique=True)
        in_order = tuple(columns[name] for name in self.table.columns)
        return Rules(self.schema.table, in_order, key, relations=tuple(relations))

    def _order(self) -> tuple[str, ...]:
        for name, declared in self.table.declarations.items():
            if parent := self.schema.references.get(name):
                with self._blaming("columns", name):
                    self.schema.above(parent)
            for declaration, path in declared:
                with self._blaming(*path):
                    self._check_inputs(declaration.needs(self.schema))
        try:
            return self.table.drawing_order
        except CycleError as error:
            circle = error.args[1]
            with self._blaming("columns", circle[0]):
                raise ValueError(f"it depends on itself: {' → '.join(circle)}.") from None

    def _check_inputs(self, names: Iterable[str]) -> None:
        for name in names:
            if name not in self.table.columns:
                hint = suggest(name, self.table.columns)
                raise ValueError(f"there is no column or `ref` for {name!r}. {hint}")
            if self.table.columns[name].policy == "empty":
                raise ValueError(f"it depends on {name!r}, which may be empty.")

    def _drawable(self, column: Column) -> Column:
        spec = self.table.columns[column.name]
        if (column.is_number or column.is_date) and (column.min is None or column.max is None):
            raise ValueError("give `min` and `max`, so that values can be drawn.")
        if isinstance(spec, IdSpec) and not spec.pattern:
            letters = (c for c in self.schema.table.upper() if c.isascii() and c.isalpha())
            digits = max(5, len(str(self.table.rows[1])) + 1)
            return replace(column, pattern=rf"{''.join(letters)[:3] or 'ID'}-\d{{{digits}}}")
        if isinstance(spec, IdSpec) or (isinstance(spec, TextSpec) and not spec.fake):
            if not spec.pattern:
                raise ValueError("give `fake` or `pattern`, so that values can be drawn.")
            try:
                pattern_parser.pieces_of(spec.pattern)
            except ValueError as error:
                raise ValueError(f"to draw values from a pattern, {error}.") from None
        return column

    @contextmanager
    def _blaming(self, *path: Key) -> Iterator[None]:
        """Gives a ValueError the place in the recipe that caused it."""
        try:
            yield
        except ValueError as error:
            raise SpecError(str(error), "tables", self.schema.table, *path) from None
