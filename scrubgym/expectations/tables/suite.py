"""A table's rules as expectations, and the columns that they check.

One string in a number column would leave an expectation with no result. So a number or date column
holds typed values, null where the cell does not parse, and `name [text]` holds the output's text.
"""

from collections import Counter
from collections.abc import Iterator
from dataclasses import replace
from datetime import datetime
from typing import Any

import numpy as np
from numpy.typing import NDArray

from scrubgym.core.bundle import Expectation
from scrubgym.expectations.alignment import same_as_answer
from scrubgym.tables.columns import Column
from scrubgym.tables.patterns import anchored
from scrubgym.tables.rules import Rule, Rules
from scrubgym.tables.table import Context, Table, cells_of
from scrubgym.tables.text import NOT_PLAIN
from scrubgym.tables.transforms import Scaling

ROWS, COLUMNS, TRANSFORMS = "(rows)", "(columns)", "(transforms)"
SPELLING, SPELT_AS_ASKED = "(spelling)", "no column is in pandas' spelling"
IDENTITY = "(identity)"
_MAX_DESCRIPTION = 200


def table_suite(rules: Rules) -> tuple[Expectation, ...]:
    return (*public_half(rules), *_private_half(rules))


def public_half(rules: Rules) -> Iterator[Expectation]:
    for column in final_columns(rules):
        yield from _column_rules(column)
    for helper, rule in with_helpers(rules):
        expectation = rule.expectation(helper)
        yield replace(expectation, description=expectation.description[:_MAX_DESCRIPTION])
    if _needs_identity(rules):
        description = "no two rows share a key" if rules.key else "no two rows are the same"
        yield Expectation("expect_column_values_to_be_unique", {"column": IDENTITY}, description)


def _private_half(rules: Rules) -> Iterator[Expectation]:
    for column in rules.columns:
        yield same_as_answer(column.name, f"`{column.name}` equals the answer")
    yield same_as_answer(ROWS, "there are no surplus rows")
    yield same_as_answer(COLUMNS, "there are no surplus columns")
    yield same_as_answer(TRANSFORMS, "the requested scalings and encodings are done")
    yield same_as_answer(SPELLING, SPELT_AS_ASKED)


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
        yield expect("match_regex", text, "matches its pattern", regex=anchored(column.pattern))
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


def suite_values(rules: Rules, output: Table, context: Context) -> dict[str, NDArray[Any]]:
    """Return the columns that the suite checks. A column that the output lacks is all null."""
    columns = {column.name: column for column in final_columns(rules)}
    nulls = np.full(len(output), None, object)
    table = Table({name: output.columns.get(name, nulls) for name in columns}, output.ids)

    values: dict[str, NDArray[Any]] = {}
    for name, column in columns.items():
        values[_text_of(column)] = table[name]
        values[name] = column.parsed(table[name])
        if column.case:
            recase = getattr(str, column.case)
            values[f"{name} [recased]"] = cells_of(cell and recase(cell) for cell in table[name])
    for helper, rule in with_helpers(rules):
        values[helper] = rule.helper_values(table, columns[rule.column], context)
    if _needs_identity(rules):
        values[IDENTITY] = cells_of(map(repr, table.tuples(rules.key or None)))
    return values


def _text_of(column: Column) -> str:
    return f"{column.name} [text]" if column.syntax else column.name


def with_helpers(rules: Rules) -> Iterator[tuple[str, Rule]]:
    """Each rule with the name of its helper column: `total [formula]`, `total [formula 2]`."""
    seen = Counter[tuple[str, str]]()
    for rule in rules.relations:
        seen[rule.column, rule.kind] += 1
        number = seen[rule.column, rule.kind]
        yield f"{rule.column} [{rule.kind}{f' {number}' * (number > 1)}]", rule


def _needs_identity(rules: Rules) -> bool:
    return len(rules.key) > 1 or (rules.distinct and not rules.key)
