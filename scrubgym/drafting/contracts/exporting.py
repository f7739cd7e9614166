"""Writes a recipe's tables as plain Great Expectations suites.

A task's own suite checks helper columns that only the grader makes. These suites use built-in
expectations on a table's own columns, so they run on any typed data without scrubgym.
"""

import ast
import json
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import datetime
from typing import Any

from scrubgym.errors import ScrubgymError
from scrubgym.recipes import domains
from scrubgym.recipes.recipe import Recipe
from scrubgym.seeds.sources import short
from scrubgym.tables.columns import Column
from scrubgym.tables.rules import Rule, Rules
from scrubgym.tables.rules.conditional import Conditional
from scrubgym.tables.rules.kinds.after import After
from scrubgym.tables.rules.kinds.empty import Empty
from scrubgym.tables.rules.kinds.lookup import Lookup
from scrubgym.tables.rules.kinds.required import Required

_Json = dict[str, Any]

_OPERATORS: dict[type, str] = {
    ast.Eq: "==",
    ast.NotEq: "!=",
    ast.In: "IN",
    ast.NotIn: "NOT_IN",
    ast.Lt: "<",
    ast.LtE: "<=",
    ast.Gt: ">",
    ast.GtE: ">=",
}
_OTHER_CASE = {"lower": "[A-Z]", "upper": "[a-z]"}


@dataclass(frozen=True)
class ExportedSuite:
    name: str
    text: str
    left_out: tuple[str, ...]
    """The rules for which Great Expectations has no built-in expectation."""


def suites_of(recipe: Recipe) -> list[ExportedSuite]:
    """Return a suite for each table of the recipe, and of the built-in domains that it uses."""
    tables: dict[str, Rules] = {}
    for entry in recipe.entries:
        tables |= entry.file.rules
        for domain in getattr(entry.spec, "domains", ()):
            tables |= {
                f"{domain}.{n}": rules for n, rules in domains.load_domain(domain).rules.items()
            }
    if not tables:
        raise ScrubgymError(f"The recipe {recipe.name} has no table to write a suite for.")
    return [_suite(name, rules) for name, rules in tables.items()]


def _suite(name: str, rules: Rules) -> ExportedSuite:
    expectations = [_expect("table_columns_to_match_set", column_set=list(rules.by_name))]
    expectations += (found for column in rules.columns for found in _of_column(column))
    if len(names := list(rules.key or rules.by_name)) > 1:
        expectations.append(_expect("compound_columns_to_be_unique", column_list=names))
    left_out = []
    for rule in rules.relations:
        expectations += (found := list(_of_rule(rule, rules)))
        left_out += [] if found else [short(rule.describe())]
    types = {column.name: column.type for column in rules.columns}
    suite = {
        "name": name,
        "expectations": expectations,
        "meta": {"scrubgym": {"types": types, "rules_left_out": left_out}},
    }
    text = json.dumps(suite, indent=2, ensure_ascii=False) + "\n"
    return ExportedSuite(name, text, tuple(left_out))


def _expect(what: str, **kwargs: Any) -> _Json:
    return {"type": f"expect_{what}", "kwargs": {k: v for k, v in kwargs.items() if v is not None}}


def _typed(column: Column, value: str) -> Any:
    if column.is_number:
        return int(value.partition(".")[0]) if column.type == "int" else float(value)
    return value == "true" if column.type == "bool" else value


def _of_column(column: Column) -> Iterator[_Json]:
    name = column.name
    if not column.nullable:
        yield _expect("column_values_to_not_be_null", column=name)
    if column.unique:
        yield _expect("column_values_to_be_unique", column=name)
    if column.labels:
        values = [_typed(column, label) for label in column.labels]
        yield _expect("column_values_to_be_in_set", column=name, value_set=values)
    if column.pattern:
        yield _expect("column_values_to_match_regex", column=name, regex=f"^(?:{column.pattern})$")
    if column.case:
        yield _expect(
            "column_values_to_not_match_regex", column=name, regex=_OTHER_CASE[column.case]
        )
    if column.min is not None or column.max is not None:
        low, high = (
            datetime.fromisoformat(end).isoformat() if isinstance(end, str) else end
            for end in (column.min, column.max)
        )
        yield _expect("column_values_to_be_between", column=name, min_value=low, max_value=high)


def _of_rule(rule: Rule, rules: Rules) -> Iterator[_Json]:
    """Yield the expectations that say the same as the rule, if there are any."""
    tests: list[_Json | None] = []
    if isinstance(rule, Conditional):
        tree = rule.condition.tree
        joined = isinstance(tree, ast.BoolOp) and isinstance(tree.op, ast.And)
        parts = tree.values if isinstance(tree, ast.BoolOp) and joined else [tree]
        tests, rule = [_test(part, rules) for part in parts], rule.then
    if None in tests:
        return

    def expect(what: str, *more: _Json, **kwargs: Any) -> _Json:
        every = [*tests, *more]
        condition = {"type": "and", "conditions": every} if every[1:] else next(iter(every), None)
        return _expect(what, **kwargs, row_condition=condition)

    match rule:
        case Required():
            yield expect("column_values_to_not_be_null", column=rule.column)
        case Empty():
            yield expect("column_values_to_be_null", column=rule.column)
        # A day is not before a time on that day, but as a timestamp it is.
        case After(source=None) if rules[rule.column].type == rules[rule.other].type:
            yield expect(
                "column_pair_values_a_to_be_greater_than_b",
                column_A=rule.column,
                column_B=rule.other,
                or_equal=True,
                ignore_row_if="either_value_is_missing",
            )
        case Lookup(source=None, of=str(source)):
            keys = defaultdict(list)
            for key, value in (rule.map or {}).items():
                keys[value].append(_typed(rules[source], key))
            for value, given in keys.items():
                test = _comparison(source, "IN", given)
                allowed = [_typed(rules[rule.column], value)]
                yield expect(
                    "column_values_to_be_in_set", test, column=rule.column, value_set=allowed
                )


def _comparison(name: str, operator: str, value: Any) -> _Json:
    return {
        "type": "comparison",
        "column": {"name": name},
        "operator": operator,
        "parameter": value,
    }


def _test(node: ast.expr, rules: Rules) -> _Json | None:
    """Return a part of a condition as a row condition, or None if it has no such form."""
    negated = isinstance(node, ast.UnaryOp)
    match node.operand if isinstance(node, ast.UnaryOp) else node:
        case ast.Call(_, [ast.Name(name)]):
            return {"type": "nullity", "column": {"name": name}, "is_null": not negated}
        case ast.Name(name):
            return _comparison(name, "==", not negated)
        case ast.Compare(ast.Name(name), [op], [right]) if not (negated or rules[name].is_date):
            items = right.elts if isinstance(right, ast.List | ast.Tuple) else [right]
            values = [item.value for item in items if isinstance(item, ast.Constant)]
            values = [_typed(rules[name], v) if isinstance(v, str) else v for v in values]
            if len(values) == len(items):
                is_list = isinstance(op, ast.In | ast.NotIn)
                return _comparison(name, _OPERATORS[type(op)], values if is_list else values[0])
    return None
