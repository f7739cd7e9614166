"""States conditions and maps as Great Expectations' row conditions, for a plain table."""

import ast
from collections import defaultdict
from collections.abc import Iterator, Mapping
from dataclasses import replace
from typing import Any

from scrubgym.core.bundle import Expectation
from scrubgym.tables.columns import Column
from scrubgym.tables.rules.conditional import Conditional
from scrubgym.tables.rules.kinds.lookup import Lookup

RowTest = dict[str, Any]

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
_MAX_RESULTS = 50
"""A map takes an expectation for each of its results."""


def row_tests(rule: Conditional, columns: Mapping[str, Column]) -> list[RowTest] | None:
    """Return the tests that a condition joins with `and`, or None if it has any other form."""
    match rule.condition.tree:
        case ast.BoolOp(ast.And(), parts):
            tests = [_test(part, columns) for part in parts]
        case tree:
            tests = [_test(tree, columns)]
    return list(filter(None, tests)) if all(tests) else None


def only_where(expectation: Expectation, tests: list[RowTest]) -> Expectation:
    """Return the expectation for the rows that pass these tests, and any test that it has."""
    every = [*tests, *filter(None, [expectation.kwargs.get("row_condition")])]
    condition = {"type": "and", "conditions": every} if every[1:] else every[0]
    return replace(expectation, kwargs={**expectation.kwargs, "row_condition": condition})


def of_a_map(rule: Lookup, columns: Mapping[str, Column]) -> Iterator[Expectation]:
    """Yield an expectation for each result of a small map on one column."""
    source, keys = columns[rule.inputs[0]], defaultdict(list)
    for key, result in (rule.map or {}).items() if len(rule.inputs) == 1 else ():
        keys[result].append(_as_read(source, key))
    for result, given in keys.items() if len(keys) <= _MAX_RESULTS else ():
        arguments = {"column": rule.column, "value_set": [_as_read(columns[rule.column], result)]}
        description = f"`{rule.column}` follows from `{source.name}`"
        expectation = Expectation("expect_column_values_to_be_in_set", arguments, description)
        yield only_where(expectation, [_comparison(source.name, "IN", given)])


def _as_read(column: Column, cell: str) -> str | float:
    return float(cell) if column.is_number else cell


def _comparison(name: str, operator: str, value: object) -> RowTest:
    return {
        "type": "comparison",
        "column": {"name": name},
        "operator": operator,
        "parameter": value,
    }


def _test(node: ast.expr, columns: Mapping[str, Column]) -> RowTest | None:
    negated = isinstance(node, ast.UnaryOp)
    match node.operand if isinstance(node, ast.UnaryOp) else node:
        case ast.Call(_, [ast.Name(name)]):
            return {"type": "nullity", "column": {"name": name}, "is_null": not negated}
        case ast.Name(name):
            return _comparison(name, "==", "false" if negated else "true")
        case ast.Compare(ast.Name(name), [op], [right]) if not (negated or columns[name].is_date):
            items = right.elts if isinstance(right, ast.List | ast.Tuple) else [right]
            values = [item.value for item in items if isinstance(item, ast.Constant)]
            # pandas takes an empty cell to differ from everything, and a recipe does not.
            is_unclear = isinstance(op, ast.NotEq | ast.NotIn) and columns[name].nullable
            if len(values) == len(items) and not is_unclear:
                is_list = isinstance(op, ast.In | ast.NotIn)
                return _comparison(name, _OPERATORS[type(op)], values if is_list else values[0])
    return None
