"""Reads the tests and constraints of a dbt properties file, such as `schema.yml`."""

import re
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from typing import Annotated, Any

from pydantic import AliasChoices, Field, ValidationError

from scrubgym.drafting.contracts import clauses as c
from scrubgym.drafting.contracts.expressions import clause_from, condition_from
from scrubgym.drafting.contracts.parts import Listed, Names, Part, Text, unreadable
from scrubgym.drafting.contracts.suites import clauses_of, type_clause

_Tests = Annotated[
    tuple[str | dict[str, Any], ...],
    Listed,
    Field(validation_alias=AliasChoices("data_tests", "tests")),
]
_Constraints = Annotated[tuple[dict[str, Any], ...], Listed]
_QUOTED = re.compile(r"""["']([^"']+)["']""")


class _Arguments(Part):
    """The arguments of a test or a constraint."""

    column_name: Text | None = None
    columns: Names = Field((), validation_alias=AliasChoices("columns", "combination_of_columns"))
    values: Names = ()
    to: str = ""
    to_columns: Names = Field((), validation_alias=AliasChoices("to_columns", "field"))
    min_value: Text | None = None
    max_value: Text | None = None
    inclusive: bool = True
    expression: Text = ""
    where: Text | None = None
    enabled: Text = "true"


class _Column(Part):
    name: Text
    data_type: str | None = None
    tests: _Tests = ()
    constraints: _Constraints = ()


class _Model(Part):
    name: Text
    identifier: str | None = None
    columns: Annotated[tuple[_Column, ...], Listed] = ()
    tests: _Tests = ()
    constraints: _Constraints = ()

    def clauses(self) -> Iterator[c.Clause]:
        for column in self.columns:
            yield c.Present("the column's entry", (column.name,))
            if column.data_type:
                yield type_clause("data_type", column.name, (column.data_type,))
            for test in (*column.tests, *column.constraints):
                yield from _clauses(test, column.name)
        for test in (*self.tests, *self.constraints):
            yield from _clauses(test, None)


class _Source(Part):
    tables: Annotated[tuple[_Model, ...], Listed] = ()


class Properties(Part):
    models: Annotated[tuple[_Model, ...], Listed] = ()
    seeds: Annotated[tuple[_Model, ...], Listed] = ()
    snapshots: Annotated[tuple[_Model, ...], Listed] = ()
    sources: Annotated[tuple[_Source, ...], Listed] = ()

    def tables(self, path: Path) -> Iterator[c.TableContract]:
        raw = (table for source in self.sources for table in source.tables)
        for model in (*self.models, *self.seeds, *self.snapshots, *raw):
            yield c.TableContract(model.name, path, tuple(model.clauses()), model.identifier)


def _unpacked(test: str | dict[str, Any]) -> tuple[str, dict[str, Any]]:
    """Return a test's name and its arguments, which versions of dbt nest in different ways."""
    if isinstance(test, str):
        return test, {}
    if name := test.get("test_name") or test.get("type"):
        given: Any = test
    else:
        name = next(iter(test), "an empty test")
        # Arguments that are indented too little become the name's siblings.
        given = test.get(name) or test
    given = given if isinstance(given, dict) else {}
    nested = (given[key] for key in ("config", "arguments") if isinstance(given.get(key), dict))
    return str(name), given | {key: value for part in nested for key, value in part.items()}


def _clauses(test: str | dict[str, Any], column: str | None) -> Iterator[c.Clause]:
    name, arguments = _unpacked(test)
    try:
        given = _Arguments.model_validate(arguments)
    except ValidationError as error:
        yield unreadable(name, column, error)
        return
    if given.enabled.lower() == "false":
        return
    column = column or given.column_name
    columns = given.columns or ((column,) if column else ())
    when = condition_from(given.where) if given.where else None
    if given.where and not when:
        yield c.Unsupported(name, columns, "its `where` is not a simple comparison")
    elif "{{" in repr([given.values, given.min_value, given.max_value, arguments.get("regex")]):
        yield c.Unsupported(name, columns, "its arguments are set only when dbt runs")
    elif name.rpartition(".")[2].startswith("expect_"):
        paired = "column_A" in arguments
        for clause in clauses_of(name, arguments | {"column": None if paired else column}):
            yield replace(clause, when=when or clause.when)
    else:
        yield replace(_clause(name, columns, given), when=when)


def _clause(name: str, columns: tuple[str, ...], given: _Arguments) -> c.Clause:
    match name.rpartition(".")[2], len(columns):
        case "expression_is_true", 1:
            return clause_from(name, f"`{columns[0]}` {given.expression}")
        case "expression_is_true" | "check", _:
            return clause_from(name, given.expression)
        case _, 0:
            return c.Unsupported(name, columns)
        case "not_null", 1:
            return c.Required(name, columns)
        case "unique" | "unique_combination_of_columns" | "primary_key" as kind, _:
            return c.Unique(name, columns, primary=kind == "primary_key")
        case "accepted_values", 1:
            return c.OneOf(name, columns, given.values)
        case "accepted_range", 1:
            strict = not given.inclusive
            return c.Between(name, columns, given.min_value, given.max_value, strict, strict)
        case "relationships" | "foreign_key", 1 if given.to and len(given.to_columns) == 1:
            # The table is named last in both `ref('orders')` and `source('shop', 'orders')`.
            table = [given.to, *_QUOTED.findall(given.to)][-1]
            return c.Refers(name, columns, table, given.to_columns[0])
    return c.Unsupported(name, columns)
