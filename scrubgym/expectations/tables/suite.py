"""A table's rules as expectations, and the columns that they check.

One string in a number column would leave an expectation with no result. So a number or date column
holds typed values, null where the cell does not parse, and `name [text]` holds the output's text.
"""

from collections.abc import Iterator
from datetime import datetime
from typing import Any

import numpy as np
from numpy.typing import NDArray

from scrubgym.core.bundle import Expectation
from scrubgym.expectations.alignment import same_as_answer
from scrubgym.tables.columns import Column
from scrubgym.tables.relations import ROUNDING, After, Formula, Relation
from scrubgym.tables.rules import Rules
from scrubgym.tables.table import Cell, Cells, Context, Table, cells_of, floats
from scrubgym.tables.text import NOT_PLAIN
from scrubgym.tables.transforms import Scaling

ROWS, COLUMNS, TRANSFORMS = "(rows)", "(columns)", "(transforms)"
_IDENTITY = "(identity)"


def table_suite(rules: Rules) -> tuple[Expectation, ...]:
    return (*public_half(rules), *_private_half(rules))


def public_half(rules: Rules) -> Iterator[Expectation]:
    for column in final_columns(rules):
        yield from _column_rules(column)
    yield from map(_relation_rule, rules.relations)
    if _needs_identity(rules):
        description = "no two rows share a key" if rules.key else "no two rows are the same"
        yield Expectation("expect_column_values_to_be_unique", {"column": _IDENTITY}, description)


def _private_half(rules: Rules) -> Iterator[Expectation]:
    for column in rules.columns:
        yield same_as_answer(column.name, f"`{column.name}` equals the answer")
    yield same_as_answer(ROWS, "there are no surplus rows")
    yield same_as_answer(COLUMNS, "there are no surplus columns")
    yield same_as_answer(TRANSFORMS, "the requested scalings and encodings are done")


def final_columns(rules: Rules) -> Iterator[Column]:
    """The columns as they are after any requested transform."""
    transforms = {transform.column: transform for transform in rules.transforms}
    for column in rules.columns:
        transform = transforms.get(column.name)
        if transform is None:
            yield column
        elif isinstance(transform, Scaling):
            # The range is widened by half a unit of the last decimal, as the unscaled one is.
            margin = 0.5 * 10.0**-column.places
            ends = (None if column.min is None else column.bounds[0] - margin,
                    None if column.max is None else column.bounds[1] + margin)  # fmt: skip
            low, high = (end and _scaled(transform, end) for end in ends)
            yield Column(
                column.name, "float", low, high, transform.decimals, if_lost=column.if_lost
            )
        else:
            top = len(transform.labels) - 1 if transform.method == "label" else 1
            for name in transform.outputs:
                yield Column(name, "int", 0, top, if_lost=column.if_lost)


def _scaled(scaling: Scaling, value: float) -> float:
    return round((value - float(scaling.centre)) / float(scaling.spread), scaling.decimals)


def _column_rules(column: Column) -> Iterator[Expectation]:
    name = column.name
    text = _text_of(column)

    def expect(what: str, of: str, description: str, **kwargs: Any) -> Expectation:
        kind = f"expect_column_values_to_{what}"
        return Expectation(kind, {"column": of, **kwargs}, f"`{name}` {description}")

    if not column.nullable:
        yield expect("not_be_null", text, "is not empty")
    if column.unique:
        yield expect("be_unique", text, "is unique")
    if column.labels is not None:
        yield expect("be_in_set", text, "is one of its labels", value_set=sorted(column.labels))
    elif column.syntax:
        regex = rf"^(?:{column.syntax.pattern})\Z"
        yield expect("match_regex", text, f"is of type {column.type}", regex=regex)
    else:
        yield expect("not_match_regex", text, "is plain text", regex=NOT_PLAIN.pattern)
    if column.pattern:
        yield expect("match_regex", text, "matches its pattern", regex=rf"^(?:{column.pattern})\Z")
    if column.case:
        arguments = {"column_A": text, "column_B": f"{name} [recased]"}
        description = f"`{name}` is in {column.case} case"
        yield Expectation("expect_column_pair_values_to_be_equal", arguments, description)
    if column.min is not None or column.max is not None:
        low, high = (
            datetime.fromisoformat(bound).isoformat() if isinstance(bound, str) else bound
            for bound in (column.min, column.max)
        )
        yield expect("be_between", name, "is in its range", min_value=low, max_value=high)


def _relation_rule(rule: Relation) -> Expectation:
    own, derived, description = rule.column, _derived_of(rule), rule.describe()[:200]
    if isinstance(rule, Formula):
        arguments: dict[str, Any] = {
            "column": derived,
            "min_value": -ROUNDING,
            "max_value": ROUNDING,
        }
        return Expectation("expect_column_values_to_be_between", arguments, description)
    arguments = {"column_A": own, "column_B": derived}
    if isinstance(rule, After):
        # An empty date passes here. Another expectation checks whether it may be empty.
        arguments |= {"or_equal": True, "ignore_row_if": "either_value_is_missing"}
        return Expectation(
            "expect_column_pair_values_a_to_be_greater_than_b", arguments, description
        )
    return Expectation("expect_column_pair_values_to_be_equal", arguments, description)


def suite_values(rules: Rules, output: Table, context: Context) -> dict[str, NDArray[Any]]:
    """Return the columns that the suite checks. A column that the output lacks is all null."""
    columns = {column.name: column for column in final_columns(rules)}
    nulls = np.full(len(output), None, object)
    table = Table({name: output.columns.get(name, nulls) for name in columns}, output.ids)

    values: dict[str, NDArray[Any]] = {}
    for name, column in columns.items():
        values[_text_of(column)] = table[name]
        values[name] = _typed(column, table[name])
        if column.case:
            recase = getattr(str, column.case)
            values[f"{name} [recased]"] = cells_of(cell and recase(cell) for cell in table[name])
    for rule in rules.relations:
        column = columns[rule.column]
        if isinstance(rule, Formula):
            derived: NDArray[Any] = rule.difference(table, column)
        elif isinstance(rule, After):
            width = len("YYYY-MM-DD") if column.type == "date" else None
            starts = cells_of(cell and cell[:width] for cell in rule.earliest(table, context))
            derived = _typed(column, starts)
        else:
            derived = _typed(column, rule.expected(table, context))
        values[_derived_of(rule)] = derived
    if _needs_identity(rules):
        values[_IDENTITY] = cells_of(map(repr, table.tuples(rules.key or None)))
    return values


def _typed(column: Column, cells: Cells) -> NDArray[Any]:
    if column.is_number:
        return floats(cells).round(column.places)
    if column.is_date:
        return np.array([_moment(column, cell) for cell in cells.tolist()], "datetime64[s]")
    return cells


def _moment(column: Column, cell: Cell) -> str | None:
    try:
        return cell if cell and column.is_typed(cell) and datetime.fromisoformat(cell) else None
    except ValueError:
        return None


def _text_of(column: Column) -> str:
    return f"{column.name} [text]" if column.syntax else column.name


def _derived_of(rule: Relation) -> str:
    return f"{rule.column} [{rule.rule}]"


def _needs_identity(rules: Rules) -> bool:
    return len(rules.key) > 1 or (rules.distinct and not rules.key)
