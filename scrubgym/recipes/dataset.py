"""A set of tables, and the rules that their declarations come to."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from functools import cached_property
from graphlib import CycleError
from typing import Any, Self

from pydantic import model_validator

from scrubgym.errors import suggest
from scrubgym.recipes.columns import IdSpec, TextSpec, id_pattern
from scrubgym.recipes.spec import Key, Name, OneOrMore, Spec, SpecError, doc
from scrubgym.recipes.tables import TableSpec
from scrubgym.tables import pattern_parser
from scrubgym.tables.arithmetic import parsed
from scrubgym.tables.columns import Column
from scrubgym.tables.rules import Rule, Rules
from scrubgym.tables.rules.conditional import Conditional
from scrubgym.tables.rules.declaration import Declaration, Schema


class Dataset(Spec):
    locales: OneOrMore = doc("Faker locales. Each task draws one.", ("en_US",), min_length=1)
    tables: dict[Name, TableSpec] = doc("Each after the tables that it refers to.", {})

    @model_validator(mode="after")
    def _check_tables(self) -> Self:
        _check_locale(self.locales, "locales")
        for name, table in self.tables.items():
            for column, spec in table.columns.items():
                locale = getattr(spec, "locale", None)
                named = [*filter(None, [locale]), *getattr(spec, "patterns", ())]
                _check_locale(named, "tables", name, "columns", column)
        for name, rules in self.rules.items():  # Deriving them finds every other mistake.
            for rule in rules.relations if self.tables[name].source is None else ():
                if (source := rule.copied_from) and source.column in self.summaries(source.table):
                    message = f"{source.table}.{source.column} is drawn only after this table."
                    raise SpecError(message, "tables", name, "columns", rule.column)
        return self

    @cached_property
    def rules(self) -> dict[str, Rules]:
        rules: dict[str, Rules] = {}
        readers: list[_TableReader] = []
        sourced = [name for name, table in self.tables.items() if table.source]
        for name, table in self.tables.items():
            below = {n: t.outline for n, t in self.tables.items() if n != name and n not in rules}
            known: dict[str, Any] = {"tables": rules, "below": below, "sourced": sourced}
            readers.append(
                _TableReader(table, replace(table.outline, table=name, columns={}, **known))
            )
            rules[name] = readers[-1].rules()
        for reader in readers:
            reader.check(rules)
        return rules

    @cached_property
    def main_table(self) -> str:
        """The last table that is not there only to be totalled. A domain's tasks are about it."""
        names = list(self.tables)
        read = {name: self.rules[name].context_tables for name in names}
        children = {t for at, name in enumerate(names) for t in read[name] if t in names[at:]}
        return [name for name in names if name not in children][-1]

    def summaries(self, name: str) -> list[str]:
        """Return the columns of a table that depend on a table below it, as a total does."""
        names, found = list(self.tables), list[str]()
        below = set(names[names.index(name) + 1 :])
        for rule in self.rules[name].relations:
            if below.intersection(rule.tables) or set(found).intersection(rule.inputs):
                found.append(rule.column)
        return found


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
                    if self.table.dirty and (rule.tables or rule.scope == "series"):
                        raise ValueError(
                            "a pair's tasks are samples of its rows, with no context tables, so "
                            "its rules cannot read another table or the order of the rows."
                        )
                    if when := declaration.when:
                        self.schema.check_inputs(parsed(when, "condition"))
                relations.append(Conditional.around(rule, when) if when else rule)
            filled = bool(declared) and declared[0][0].fills and not declared[0][0].when
            if self.schema.is_drawn and not filled:
                with self._blaming("columns", name):
                    column = self._drawable(column)
            columns[name] = column
        key = self.table.key_columns
        if len(key) == 1:
            columns[key[0]] = replace(columns[key[0]], unique=True)
        in_order = tuple(columns[name] for name in self.table.columns)
        return Rules(self.schema.table, in_order, key, relations=tuple(relations))

    def check(self, tables: dict[str, Rules]) -> None:
        for declared in self.table.declarations.values():
            for declaration, path in declared:
                with self._blaming(*path):
                    declaration.check(tables)

    def _order(self) -> tuple[str, ...]:
        for name, declared in self.table.declarations.items():
            if parent := self.schema.references.get(name):
                with self._blaming("columns", name):
                    self.schema.above(parent)
            for declaration, path in declared:
                with self._blaming(*path):
                    self._check_inputs(declaration)
        try:
            return self.table.drawing_order
        except CycleError as error:
            circle = error.args[1]
            with self._blaming("columns", circle[0]):
                raise ValueError(f"it depends on itself: {' → '.join(circle)}.") from None

    def _check_inputs(self, declaration: Declaration) -> None:
        for name in declaration.all_needs(self.schema):
            if name not in self.table.columns:
                hint = suggest(name, self.table.columns)
                raise ValueError(f"there is no column or `ref` for {name!r}. {hint}")
        nullable = self.table.columns[declaration.column].policy == "empty"
        if (
            declaration.when
            or not self.schema.is_drawn
            or (nullable and declaration.allows_empty_inputs)
        ):
            return
        for name in declaration.needs(self.schema):
            if self.table.columns[name].policy == "empty":
                raise ValueError(f"it depends on {name!r}, which may be empty.")

    def _drawable(self, column: Column) -> Column:
        spec = self.table.columns[column.name]
        if (column.is_number or column.is_date) and (column.min is None or column.max is None):
            raise ValueError("give `min` and `max`, so that values can be drawn.")
        if isinstance(spec, IdSpec) and not spec.pattern:
            return replace(column, pattern=id_pattern(self.schema.table, self.table.rows[1]))
        if isinstance(spec, IdSpec) or (isinstance(spec, TextSpec) and not spec.fake):
            if not spec.pattern:
                raise ValueError("give `fake` or `pattern`, so that values can be drawn.")
            try:
                for pattern in (spec.pattern, *getattr(spec, "patterns", {}).values()):
                    pattern_parser.pieces_of(pattern)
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
