"""A set of tables, and the rules that their declarations come to."""

import math
from collections.abc import Iterable
from dataclasses import dataclass, replace
from decimal import Decimal
from functools import cached_property
from graphlib import CycleError, TopologicalSorter
from itertools import product
from typing import Self

from pydantic import model_validator

from scrubgym.errors import suggest
from scrubgym.recipes.columns import (
    AnyColumn,
    DateSpec,
    IdSpec,
    LookupSpec,
    NumberSpec,
    RefSpec,
    TextSpec,
    bound_of,
)
from scrubgym.recipes.spec import Name, OneOrMore, Spec, SpecError, doc
from scrubgym.recipes.tables import TableSpec
from scrubgym.tables import numbers, pattern_parser
from scrubgym.tables.columns import Column
from scrubgym.tables.relations import After, Foreign, Formula, Lookup, Reference, Relation
from scrubgym.tables.rules import Rules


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
        sourced = {name: bool(table.source) for name, table in self.tables.items()}
        for name, table in self.tables.items():
            rules[name] = _Derivation(name, table, rules, sourced).rules()
        return rules


def drawing_order(table: TableSpec) -> list[str]:
    """Each column after those that it depends on."""
    graph = {name: needs(table, spec) for name, spec in table.columns.items()}
    return list(TopologicalSorter(graph).static_order())


def needs(table: TableSpec, spec: AnyColumn) -> tuple[str, ...]:
    """The columns of the same table that this one depends on."""
    match spec:
        case NumberSpec():
            return spec.operands
        case LookupSpec():
            return (spec.of,)
        case DateSpec(after=str(after)) if after not in table.columns:
            parent = after.partition(".")[0]
            refs = (
                n for n, c in table.columns.items() if isinstance(c, RefSpec) and c.to == parent
            )
            return tuple(refs)[:1] or (after,)
        case DateSpec(after=str(after)):
            return (after,)
    return ()


def _check_locale(locales: Iterable[str], *path: str) -> None:
    from faker.config import AVAILABLE_LOCALES  # Slow to import, and a corpus never needs it.

    for locale in locales:
        if locale not in AVAILABLE_LOCALES:
            raise SpecError(
                f"Faker has no locale {locale!r}. {suggest(locale, AVAILABLE_LOCALES)}", *path
            )


@dataclass
class _Derivation:
    """Turns one table's declarations into rules, refusing those that cannot all hold."""

    name: str
    table: TableSpec
    earlier: dict[str, Rules]
    sourced: dict[str, bool]

    def __post_init__(self) -> None:
        self._columns: dict[str, Column] = {}
        self._relations: list[Relation] = []

    def rules(self) -> Rules:
        for name, spec in self.table.columns.items():
            if isinstance(spec, RefSpec) and spec.to not in self.earlier:
                hint = suggest(spec.to, self.earlier)
                raise self._mistake(name, f"no table {spec.to!r} is declared above this. {hint}")
            for needed in needs(self.table, spec):
                if needed not in self.table.columns:
                    hint = suggest(needed, self.table.columns)
                    raise self._mistake(name, f"there is no column or `ref` for {needed!r}. {hint}")
                if self.table.columns[needed].policy == "empty":
                    raise self._mistake(name, f"it depends on {needed!r}, which may be empty.")
        try:
            order = drawing_order(self.table)
        except CycleError as error:
            circle = error.args[1]
            raise self._mistake(circle[0], f"it depends on itself: {' → '.join(circle)}.") from None
        for name in order:
            self._columns[name] = self._column(name, self.table.columns[name])
        key = self.table.key_columns
        if len(key) == 1:
            self._columns[key[0]] = replace(self._columns[key[0]], unique=True)
        columns = tuple(self._columns[name] for name in self.table.columns)
        return Rules(self.name, columns, key, relations=tuple(self._relations))

    def _column(self, name: str, spec: AnyColumn) -> Column:
        match spec:
            case RefSpec():
                return self._reference(name, spec)
            case LookupSpec():
                return self._lookup(name, spec)
            case NumberSpec() if spec.operands:
                return self._formula(name, spec)
            case DateSpec() if spec.after:
                return self._after(name, spec, spec.after)
        return spec.rule(name) if self.table.source else self._drawable(name, spec, spec.rule(name))

    def _drawable(self, name: str, spec: AnyColumn, column: Column) -> Column:
        if (column.is_number or column.is_date) and (column.min is None or column.max is None):
            raise self._mistake(name, "give `min` and `max`, so that values can be drawn.")
        if isinstance(spec, IdSpec) and not spec.pattern:
            prefix = "".join(c for c in self.name.upper() if c.isascii() and c.isalpha())[:3]
            digits = max(5, len(str(self.table.rows[1])) + 1)
            return replace(column, pattern=rf"{prefix or 'ID'}-\d{{{digits}}}")
        if isinstance(spec, IdSpec) or (isinstance(spec, TextSpec) and not spec.fake):
            if not spec.pattern:
                raise self._mistake(name, "give `fake` or `pattern`, so that values can be drawn.")
            try:
                pattern_parser.pieces_of(spec.pattern)
            except ValueError as error:
                raise self._mistake(name, f"to draw values from a pattern, {error}.") from None
        return column

    def _reference(self, name: str, spec: RefSpec) -> Column:
        parent = self.earlier[spec.to]
        if len(parent.key) != 1:
            raise self._mistake(name, f"the table {spec.to!r} needs a key of one column.")
        if self.table.source and not self.sourced[spec.to]:
            raise self._mistake(name, f"this table has a `source`, so {spec.to!r} needs one too.")
        self._relations.append(Reference(name, spec.to, parent.key[0]))
        return replace(parent[parent.key[0]], name=name, unique=False, if_lost=spec.policy)

    def _lookup(self, name: str, spec: LookupSpec) -> Column:
        self._refuse_empty_result(name, spec)
        if spec.take:
            source, taken = self._foreign(name, spec.of, spec.take)
            self._relations.append(Lookup(name, spec.of, source=source))
            return replace(taken, name=name, unique=False, if_lost=None)
        labels = self._columns[spec.of].labels
        if labels is None:
            raise self._mistake(name, f"`map` needs {spec.of!r} to be a column of declared labels.")
        if unknown := [key for key in spec.map if key not in labels]:
            hint = suggest(unknown[0], labels)
            raise self._mistake(name, f"{unknown[0]!r} is not a label of {spec.of!r}. {hint}")
        if unmapped := [label for label in labels if label not in spec.map]:
            raise self._mistake(name, f"add {unmapped[0]!r} to `map`.")
        self._relations.append(Lookup(name, spec.of, spec.map))
        return Column(name, "choice", values=tuple(dict.fromkeys(spec.map.values())))

    def _formula(self, name: str, spec: NumberSpec) -> Column:
        self._refuse_empty_result(name, spec)
        operands = [self._columns[operand] for operand in spec.operands]
        if other := [operand.name for operand in operands if not operand.is_number]:
            raise self._mistake(name, f"{other[0]!r} is not a number column.")
        self._relations.append(Formula(name, "+" if spec.sum else "*", spec.operands))
        column = spec.rule(name)
        if self.table.source:
            return column
        corners = product(*((Decimal(str(c.min)), Decimal(str(c.max))) for c in operands))
        results = [Decimal(sum(corner) if spec.sum else math.prod(corner)) for corner in corners]
        low, high = (Decimal(numbers.write(end(results), spec.places)) for end in (min, max))
        if float(low) < column.bounds[0] or float(high) > column.bounds[1]:
            message = f"its inputs give {low} to {high}. Widen its range, or leave it out."
            raise self._mistake(name, message)
        return replace(
            column,
            min=bound_of(low if spec.min is None else spec.min),
            max=bound_of(high if spec.max is None else spec.max),
        )

    def _after(self, name: str, spec: DateSpec, after: str) -> Column:
        (other,) = needs(self.table, spec)
        source, start = (
            (None, self._columns[other])
            if other == after
            else self._foreign(name, other, after.partition(".")[2])
        )
        if not start.is_date or (start.type, spec.type) == ("date", "datetime"):
            raise self._mistake(name, f"{after!r} is not a {spec.type} column.")
        self._relations.append(After(name, other, source))
        column = spec.rule(name)
        if self.table.source:
            return column
        if column.max is None:
            raise self._mistake(name, "give `max`, so that values can be drawn.")
        width = len(str(column.max))
        if str(column.max) < str(start.max)[:width]:
            raise self._mistake(name, f"{after!r} can be as late as {start.max}; raise `max`.")
        return replace(column, min=column.min or str(start.min)[:width])

    def _foreign(self, name: str, via: str, taken: str) -> tuple[Foreign, Column]:
        ref = self.table.columns[via]
        if not isinstance(ref, RefSpec):
            raise self._mistake(name, f"`take` needs {via!r} to be a `ref` column.")
        parent = self.earlier[ref.to]
        if taken not in parent.by_name:
            hint = suggest(taken, parent.by_name)
            raise self._mistake(name, f"the table {ref.to!r} has no column {taken!r}. {hint}")
        if parent[taken].nullable:
            raise self._mistake(name, f"it depends on {ref.to}.{taken}, which may be empty.")
        return Foreign(ref.to, parent.key[0], taken), parent[taken]

    def _refuse_empty_result(self, name: str, spec: AnyColumn) -> None:
        if spec.policy:
            raise self._mistake(name, "it can always be worked out; drop `nullable` and `if_lost`.")

    def _mistake(self, column: str, message: str) -> SpecError:
        return SpecError(message, "tables", self.name, "columns", column)
