"""Reads a Great Expectations suite, as version 0.18 or 1 saves it."""

from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from typing import Annotated, Any

from pydantic import AliasChoices, Field, ValidationError

from scrubgym.drafting.conditions import Condition, Test
from scrubgym.drafting.contracts import clauses as c
from scrubgym.drafting.contracts.expressions import condition_from
from scrubgym.drafting.contracts.parts import Listed, Names, Part, Text, kind_of, unreadable


class Arguments(Part):
    """An expectation's arguments. The dbt-expectations package uses the same names."""

    column: Text | None = Field(None, validation_alias=AliasChoices("column", "column_name"))
    column_A: Text | None = None
    column_B: Text | None = None
    column_list: Names = Field((), validation_alias=AliasChoices("column_list", "column_set"))
    exact_match: bool = True
    value_set: Annotated[tuple[Text | None, ...], Listed] = ()
    min_value: Text | None = None
    max_value: Text | None = None
    value: Text | None = None
    strict_min: bool = Field(False, validation_alias=AliasChoices("strict_min", "strictly"))
    strict_max: bool = Field(False, validation_alias=AliasChoices("strict_max", "strictly"))
    or_equal: bool = False
    regex: Text = ""
    strftime_format: Text = ""
    types: Names = Field(
        (), validation_alias=AliasChoices("type_", "type_list", "column_type", "column_type_list")
    )
    row_condition: Any = None


class _Expectation(Part):
    type: str = Field(validation_alias=AliasChoices("type", "expectation_type"))
    arguments: dict[str, Any] = Field(default_factory=dict, validation_alias=AliasChoices("kwargs"))


class Suite(Part):
    name: str | None = Field(None, validation_alias=AliasChoices("name", "expectation_suite_name"))
    expectations: tuple[_Expectation, ...]

    def tables(self, path: Path) -> Iterator[c.TableContract]:
        found = (clause for e in self.expectations for clause in clauses_of(e.type, e.arguments))
        yield c.TableContract(self.name or path.stem, path, tuple(found), is_named=False)


def clauses_of(name: str, kwargs: dict[str, Any]) -> Iterator[c.Clause]:
    """Yield what one expectation demands. Its `mostly` is ignored, since a rule has no slack."""
    deferred = {k for k, v in kwargs.items() if isinstance(v, dict) and "$PARAMETER" in v}
    try:
        given = Arguments.model_validate(
            {
                key: value
                for key, value in kwargs.items()
                if key not in deferred and value is not None
            }
        )
    except ValidationError as error:
        yield unreadable(name, kwargs.get("column"), error)
        return
    columns = given.column_list or tuple(
        filter(None, (given.column, given.column_A, given.column_B))
    )
    when = _condition(given.row_condition) if given.row_condition else None
    if deferred:
        yield c.Unsupported(name, columns, f"its `{min(deferred)}` is set only when it runs")
    elif given.row_condition and not when:
        yield c.Unsupported(name, columns, "its row condition is not a simple comparison")
    else:
        yield replace(_clause(name, columns, given), when=when)


def _clause(name: str, columns: tuple[str, ...], given: Arguments) -> c.Clause:
    match name.lower().rpartition(".")[2].removeprefix("expect_"), len(columns):
        case _, 0:
            return c.Unsupported(name, columns)
        case "column_to_exist" | "table_columns_to_contain_set", _:
            return c.Present(name, columns)
        case "table_columns_to_match_set" | "table_columns_to_match_ordered_list", _:
            return c.Present(name, columns, only=given.exact_match)
        case "column_values_to_not_be_null", 1:
            return c.Required(name, columns)
        case "column_values_to_be_null", 1:
            return c.Empty(name, columns)
        case "column_values_to_be_unique" | "compound_columns_to_be_unique", _:
            return c.Unique(name, columns)
        case "column_values_to_be_in_set" | "column_distinct_values_to_be_in_set", 1:
            return c.OneOf(name, columns, tuple(filter(None, given.value_set)))
        case "column_values_to_be_between", 1:
            ends = given.min_value, given.max_value
            return c.Between(name, columns, *ends, given.strict_min, given.strict_max)
        case "column_values_to_match_regex", 1:
            return c.Matches(name, columns, c.anywhere(given.regex))
        case "column_value_lengths_to_be_between", 1:
            return c.Matches(name, columns, c.of_length(given.min_value, given.max_value))
        case "column_value_lengths_to_equal", 1:
            return c.Matches(name, columns, c.of_length(given.value, given.value))
        case "column_values_to_match_strftime_format", 1:
            has_time = "%M" in given.strftime_format or "%H" in given.strftime_format
            kind: c.Kind = "datetime" if has_time else "date"
            return c.OfType(name, columns, kind, given.strftime_format)
        case "column_values_to_be_of_type" | "column_values_to_be_in_type_list", 1:
            return type_clause(name, columns[0], given.types)
        case "column_pair_values_a_to_be_greater_than_b", 2 if given.or_equal:
            return c.NotBefore(name, columns)
        case "column_pair_values_a_to_be_greater_than_b", 2:
            return c.Unsupported(name, columns, "a recipe's `after` always allows equal values")
        case "column_pair_values_to_be_equal", 2:
            return c.Equals(name, columns, "{0}")
    return c.Unsupported(name, columns)


def type_clause(name: str, column: str, types: tuple[str, ...]) -> c.Clause:
    kinds = set(map(kind_of, types))
    kind = "float" if kinds == {"int", "float"} else kinds.pop() if len(kinds) == 1 else None
    if kind is None:
        return c.Unsupported(name, (column,), f"a recipe has no type for {', '.join(types)}")
    return c.OfType(name, (column,), kind)


def _condition(given: Any) -> Condition | None:
    match given:
        case str():
            return condition_from(given)
        case {"type": "pass_through", "pass_through_filter": str() as text}:
            return condition_from(text)
        case {"type": "and", "conditions": [*parts]}:
            found = list(filter(None, map(_condition, parts)))
            tests = tuple(test for condition in found for test in condition.tests)
            return Condition(tests) if found and len(found) == len(parts) else None
        case {"type": "nullity", "column": {"name": str() as name}, "is_null": bool() as is_null}:
            return Condition((Test(name, "empty" if is_null else "filled"),))
        case {"type": "comparison", "column": {"name": str() as name}, "parameter": parameter}:
            values = parameter if isinstance(parameter, list) else [parameter]
            texts = tuple(str(v).lower() if isinstance(v, bool) else str(v) for v in values)
            test = Test.comparing(name, str(given.get("operator")), texts)
            return Condition((test,)) if test else None
    return None
