"""A table's suite in the form that Great Expectations can run on the table's own CSV.

The grader's suite needs columns that scrubgym computes. In a plain table the numbers are numbers,
and everything else is text, dates included.
"""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from typing import Any

from scrubgym.core.bundle import Expectation
from scrubgym.expectations.tables.row_conditions import of_a_map, only_where, row_tests
from scrubgym.expectations.tables.suite import IDENTITY, final_columns, with_helpers
from scrubgym.tables.columns import Column
from scrubgym.tables.rules import Rule, Rules
from scrubgym.tables.rules.conditional import Conditional
from scrubgym.tables.rules.kinds.after import After
from scrubgym.tables.rules.kinds.empty import Empty
from scrubgym.tables.rules.kinds.lookup import Lookup
from scrubgym.tables.rules.kinds.reference import Reference
from scrubgym.tables.rules.kinds.required import Required
from scrubgym.tables.table import Context

_NOT_MATCHING = "expect_column_values_to_not_match_regex"
_OTHER_CASE = {"upper": "[a-z]", "lower": "[A-Z]"}


def plain_table_suite(
    suite: Sequence[Expectation], rules: Rules, context: Context, file: str | None = None
) -> dict[str, Any]:
    """Restate a suite. `file` is the private file that holds the answer as a plain table."""
    columns = {column.name: column for column in final_columns(rules)}
    # A rule is known by its computed column, since its wording may have changed since the build.
    relations = dict(with_helpers(rules))
    arguments = {"column_set": list(columns), "exact_match": False}
    kept = [Expectation("expect_table_columns_to_match_set", arguments, "every column is there")]
    left_out = []
    for rule in suite:
        if str(rule.kwargs.get("column_B", "")).endswith(" [want]"):
            continue  # A comparison with the answer is no rule of the table.
        if relation := relations.get(rule.kwargs.get("column_B") or rule.kwargs.get("column", "")):
            plain = list(_relation(relation, columns, context))
        else:
            plain = list(filter(None, [_restated(rule, columns, rules.key or tuple(columns))]))
        kept += plain
        left_out += [] if plain else [rule.description]
    text = {name: "str" for name, column in columns.items() if not column.is_number}
    reading = {"dtype": text, "keep_default_na": False, "na_values": [""]}
    return {
        "expectations": [vars(rule) for rule in kept],
        "meta": ({"answer": file} if file else {}) | {"read_csv": reading, "left_out": left_out},
    }


def _relation(rule: Rule, columns: Mapping[str, Column], context: Context) -> Iterator[Expectation]:
    """Most rules between cells need a computed column, which a plain table does not have."""
    if not columns.keys() >= {rule.column, *rule.inputs}:
        return
    column = columns[rule.column]
    match rule:
        case Conditional() if tests := row_tests(rule, columns):
            for inner in _relation(rule.then, columns, context):
                yield replace(only_where(inner, tests), description=rule.describe())
        case Required() | Empty():
            kind = f"expect_column_values_to_{'not_' * isinstance(rule, Required)}be_null"
            yield Expectation(kind, {"column": column.name}, rule.describe())
        case Reference() if rule.table in context:
            keys = sorted(filter(None, context[rule.table][rule.key].tolist()))
            values = list(map(float, keys)) if column.is_number else keys
            arguments = {"column": column.name, "value_set": values}
            yield Expectation("expect_column_values_to_be_in_set", arguments, rule.describe())
        # ISO dates compare as text, unless their zones differ.
        case After(source=None) if columns[rule.other].type == column.type and not column.zoned:
            yield rule.expectation(rule.other)
        case Lookup():
            yield from of_a_map(rule, columns)


def _restated(
    rule: Expectation, columns: Mapping[str, Column], key: Sequence[str]
) -> Expectation | None:
    kwargs, name = rule.kwargs, rule.kwargs.get("column", "")
    if name == IDENTITY:
        if len(key) == 1:
            return replace(rule, kwargs={"column": key[0]})
        return replace(
            rule, type="expect_compound_columns_to_be_unique", kwargs={"column_list": list(key)}
        )
    if (cased := _column_with(kwargs.get("column_B"), " [recased]", columns)) and cased.case:
        return replace(
            rule,
            type=_NOT_MATCHING,
            kwargs={"column": cased.name, "regex": _OTHER_CASE[cased.case]},
        )
    if column := _column_with(name, " [text]", columns):
        labelled = column.is_number and "value_set" in kwargs
        labels = {"value_set": list(map(float, kwargs["value_set"]))} if labelled else {}
        return replace(rule, kwargs={**kwargs, **labels, "column": column.name})
    column = columns.get(name)
    if column and column.is_date and rule.description == f"`{name}` is in its range":
        regex = f"^(?:{'|'.join(_outside(column)) or '$.'})"
        return replace(rule, type=_NOT_MATCHING, kwargs={"column": name, "regex": regex})
    named = [kwargs[key] for key in ("column", "column_A", "column_B") if key in kwargs]
    named += kwargs.get("column_list", ())
    if not named:
        return rule if "row_count" in rule.type else None
    # The grader's dates are typed, so an expectation written for them may not run on text.
    return rule if all(name in columns and not columns[name].is_date for name in named) else None


def _column_with(name: object, suffix: str, columns: Mapping[str, Column]) -> Column | None:
    if not isinstance(name, str) or name in columns or not name.endswith(suffix):
        return None
    return columns.get(name.removesuffix(suffix))


def _outside(column: Column) -> Iterator[str]:
    """Yield a pattern for each way that an ISO date can begin and be out of the column's range.

    Great Expectations turns a bound that looks like a date into one, and then refuses text.
    """
    for bound, is_low in ((column.min, True), (column.max, False)):
        text = "" if bound is None else str(bound)
        for place, digit in ((place, int(c)) for place, c in enumerate(text) if c.isdigit()):
            first, last = (0, digit - 1) if is_low else (digit + 1, 9)
            if first <= last:
                yield f"{re.sub('[T ]', '[T ]', text[:place])}[{first}-{last}]"
