"""Rewriting expectations with their arguments as data, so that many tasks can share one.

Great Expectations spends some 40 ms on an expectation before it reads a row, and nearly every table
has ranges and label sets of its own.
"""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import count
from typing import Any

import numpy as np
from numpy.typing import NDArray

from scrubgym.expectations.alignment import SAME_AS_ANSWER
from scrubgym.tables.table import cells_of

UNIQUE = "expect_column_values_to_be_unique"
IN_SET = "expect_column_values_to_be_in_set"
BETWEEN = "expect_column_values_to_be_between"
GREATER = "expect_column_pair_values_a_to_be_greater_than_b"
_MOMENT = re.compile(r"\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d")

Columns = Mapping[str, NDArray[Any]]


@dataclass(frozen=True)
class BoundExpectation:
    """An expectation with the data that it checks. Its columns are keyed by argument name."""

    type: str
    arguments: Mapping[str, Any]
    columns: Columns
    labels: Sequence[str] = ()

    def __len__(self) -> int:
        return len(next(iter(self.columns.values())))

    @property
    def stack(self) -> str:
        """A key that is equal for parts that can be concatenated."""
        types = [(key, values.dtype.char) for key, values in self.columns.items()]
        return repr((self.type, self.arguments, types))


def restated(part: BoundExpectation) -> Iterator[BoundExpectation]:
    """Split an expectation into batchable parts that together fail exactly the same rows."""
    arguments, values = part.arguments, part.columns.get("column")
    if part.type == BETWEEN and values is not None and _are_plain_bounds(arguments, values):
        comparison = {"or_equal": True, "ignore_row_if": "either_value_is_missing"}
        for name, bound in arguments.items():
            if bound is not None:
                bounds = np.full(len(values), bound, values.dtype)
                high, low = (values, bounds) if name == "min_value" else (bounds, values)
                yield BoundExpectation(GREATER, comparison, {"column_A": high, "column_B": low})
    elif part.type == IN_SET and values is not None and _are_plain_labels(arguments, values):
        yield BoundExpectation(IN_SET, {}, part.columns, arguments["value_set"])
    else:
        yield part


def joined(parts: Sequence[BoundExpectation]) -> tuple[str, dict[str, Any], Columns]:
    """Return the type, arguments and columns of one expectation over all the parts concatenated."""
    first = parts[0]
    if first.labels:
        return _joined_labels(parts)
    if first.type == SAME_AS_ANSWER and not first.arguments and _is_text(first.columns):
        return first.type, {key: key for key in first.columns}, _numbered(parts)
    columns = {key: np.concatenate([part.columns[key] for part in parts]) for key in first.columns}
    if first.type != UNIQUE:
        return first.type, {**first.arguments, **{key: key for key in columns}}, columns
    columns["part"] = np.repeat(np.arange(len(parts)), list(map(len, parts)))
    arguments = {"column_list": ["part", "column"], "ignore_row_if": "any_value_is_missing"}
    return "expect_compound_columns_to_be_unique", arguments, columns


def _joined_labels(parts: Sequence[BoundExpectation]) -> tuple[str, dict[str, Any], Columns]:
    """Prefix each value and label with its set's number, so that it cannot match another set."""
    numbers: dict[tuple[str, ...], int] = {}
    values: list[str | None] = []
    for part in parts:
        number = numbers.setdefault(tuple(part.labels), len(numbers))
        cells = part.columns["column"].tolist()
        numbered = {cell: f"{number} {cell}" for cell in set(cells) - {None}}
        values += map(numbered.get, cells)
    labels = [f"{number} {label}" for own, number in numbers.items() for label in own]
    return IN_SET, {"column": "column", "value_set": labels}, {"column": cells_of(values)}


def _numbered(parts: Sequence[BoundExpectation]) -> Columns:
    """Replace equal texts by equal numbers. Every batch is hashed twice, which is slow on text."""
    numbered: dict[str, list[int]] = {key: [] for key in parts[0].columns}
    for part in parts:
        numbers: dict[str | None, int] = {}
        unused = count()
        for key, cells in part.columns.items():
            numbered[key] += map(numbers.setdefault, cells.tolist(), unused)
    return {key: np.array(values, np.int64) for key, values in numbered.items()}


def _is_text(columns: Columns) -> bool:
    return all(values.dtype == object for values in columns.values())


def _are_plain_bounds(arguments: Mapping[str, Any], values: NDArray[Any]) -> bool:
    bounds = [bound for bound in arguments.values() if bound is not None]
    if not bounds or not arguments.keys() <= {"min_value", "max_value"}:
        return False
    if values.dtype.kind == "M":
        return all(isinstance(bound, str) and _MOMENT.fullmatch(bound) for bound in bounds)
    return values.dtype.kind == "f" and all(isinstance(bound, int | float) for bound in bounds)


def _are_plain_labels(arguments: Mapping[str, Any], values: NDArray[Any]) -> bool:
    labels = arguments.get("value_set")
    if len(arguments) > 1 or not labels or values.dtype != object:
        return False
    return {*map(type, labels), *map(type, values)} <= {str, type(None)} and None not in labels
