"""The rules that apply to each cell of a column independently."""

import json
import math
import re
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass
from datetime import datetime
from decimal import Decimal
from functools import cached_property
from typing import Any, Literal

import numpy as np
from numpy.typing import NDArray

from scrubgym.core.cache import Memo
from scrubgym.core.reuse import reusable
from scrubgym.tables import dates, numbers, patterns, text
from scrubgym.tables.table import Cell, Cells, Mask, floats

ColumnType = Literal["id", "text", "choice", "int", "float", "money", "bool", "date", "datetime"]
Statistic = Literal["median", "mean", "mode"]
FillPolicy = Literal["empty", "drop", Statistic]
Entry = Literal["picked", "typed", "scanned"]
Bound = int | float | str

BOOLEANS = ("true", "false")

_NOUNS = {
    "id": "identifier",
    "text": "text",
    "choice": "label",
    "int": "whole number",
    "float": "number",
    "money": "amount",
    "bool": "true or false",
    "date": "date as YYYY-MM-DD",
    "zoned": "time as YYYY-MM-DDTHH:MM:SS followed by its own zone, Z or +HH:MM",
    "datetime": "time as YYYY-MM-DD HH:MM:SS",
}
_POLICIES = {
    "empty": "may be empty, and a lost value is left empty",
    "drop": "a row that has lost this value is dropped",
    "median": "a lost value becomes the median",
    "mean": "a lost value becomes the mean",
    "mode": "a lost value becomes the commonest value",
}


@reusable
def _tests() -> dict["Column", Memo[Any, bool]]:
    """Drawing, solving and grading a task each parse its rules, and then test the same values."""
    return {}


@dataclass(frozen=True)
class Column:
    """A column's name and type, and the rules that each of its cells must obey."""

    name: str
    type: ColumnType
    min: Bound | None = None
    max: Bound | None = None
    decimals: int | None = None
    unit: str | None = None
    values: tuple[str, ...] | None = None
    pattern: str | None = None
    case: Literal["lower", "upper"] | None = None
    unique: bool = False
    if_lost: FillPolicy | None = None
    """What the answer holds where a value cannot be recovered.

    If None, no fault may destroy one.
    """
    zoned: Literal[True] | None = None
    """Set if each time has a zone of its own, as in `2013-01-01T14:00:00Z`."""
    entry: Entry | None = None
    """How labels came into the column, which decides the typos that it can have."""

    @cached_property
    def is_number(self) -> bool:
        """Whether the type is `int`, `float` or `money`."""
        return self.type in ("int", "float", "money")

    @property
    def is_date(self) -> bool:
        """Whether the type is `date` or `datetime`."""
        return self.type in ("date", "datetime")

    @property
    def date_form(self) -> str:
        """The column's type, but `zoned` for times that have a zone."""
        return "zoned" if self.zoned else self.type

    @property
    def is_text(self) -> bool:
        """Whether the type is `id`, `text` or `choice`."""
        return self.type in ("id", "text", "choice")

    @property
    def is_free_text(self) -> bool:
        """Whether this is an `id` or `text` column with no pattern."""
        return self.type in ("id", "text") and self.pattern is None

    @property
    def nullable(self) -> bool:
        """Whether a cell may be empty."""
        return self.if_lost == "empty"

    @cached_property
    def places(self) -> int:
        """The number of decimal places, which is 0 if none is declared."""
        return self.decimals or 0

    @property
    def shape(self) -> str | None:
        """The shape of every value, such as `AA-999`, or None unless the pattern fixes one."""
        return patterns.fixed_shape(self.pattern) if self.pattern else None

    @property
    def letter_case(self) -> Literal["lower", "upper"] | None:
        """The one case of all the column's letters, whether declared or implied by its pattern."""
        letters = set(self.shape or "") & {"A", "a"}
        return self.case or ("upper" if letters == {"A"} else "lower" if letters == {"a"} else None)

    @cached_property
    def syntax(self) -> re.Pattern[str] | None:
        """The regular expression that the column's type imposes on a cell, if the type has one."""
        return {
            "int": numbers.WHOLE_NUMBER,
            "float": numbers.NUMBER,
            "money": numbers.NUMBER,
            "date": dates.DATE,
            "datetime": dates.DATETIME,
            "zoned": dates.ZONED,
        }.get(self.date_form)

    @property
    def labels(self) -> tuple[str, ...] | None:
        """The allowed values of a `choice` or `bool` column, or None if they are not known."""
        return BOOLEANS if self.type == "bool" else self.values

    @cached_property
    def admits(self) -> Callable[[Cell], bool]:
        """A function that tells whether a value obeys this column's rules.

        It is always false for null; `nullable` says whether null is allowed.
        """
        if self.labels is not None:
            return frozenset(self.labels).__contains__
        if self not in (tests := _tests()):
            other = self._date_test if self.is_date else self._text_test
            tests[self] = Memo(self._number_test() if self.is_number else other())
            tests[self][None] = False
        return tests[self].__getitem__

    def admitted(self, cells: Cells) -> Mask:
        """Return a mask of the cells that `admits` accepts."""
        return np.fromiter(map(self.admits, cells.tolist()), np.bool_, len(cells))

    def is_typed(self, cell: str) -> bool:
        """Whether a value is of the column's type, whatever the other rules say."""
        if self.type == "bool":
            return cell in BOOLEANS
        return self.syntax is None or self.syntax.fullmatch(cell) is not None

    @cached_property
    def bounds(self) -> tuple[float, float]:
        """The minimum and maximum of a number column.

        A bound is infinite if it is not declared, or if the column has another type.
        """
        if not self.is_number:
            return -math.inf, math.inf
        return (
            -math.inf if self.min is None else float(self.min),
            math.inf if self.max is None else float(self.max),
        )

    # The tests below run on every distinct cell of every task, so they bind their lookups once.

    def _number_test(self) -> Callable[[str], bool]:
        typed = (numbers.WHOLE_NUMBER if self.type == "int" else numbers.NUMBER).fullmatch
        (low, high), places = self.bounds, self.places
        return lambda cell: (
            typed(cell) is not None
            and (low <= float(cell) <= high or low <= float(numbers.rounded(cell, places)) <= high)
        )

    def _date_test(self) -> Callable[[str], bool]:
        typed, zoned = (self.syntax or dates.DATE).fullmatch, self.zoned
        first, last = str(self.min or "0"), str(self.max or ":")

        def test(cell: str) -> bool:
            try:
                clock = dates.on_its_clock(cell) if zoned else cell
                return bool(first <= clock <= last and typed(cell) and datetime.fromisoformat(cell))
            except ValueError:
                return False

        return test

    def _text_test(self) -> Callable[[str], bool]:
        matches = patterns.whole_match(self.pattern) if self.pattern else None
        recase = getattr(str, self.case) if self.case else None
        if matches is None and recase is None:
            return text.is_plain
        return lambda cell: (
            text.is_plain(cell)
            and (matches is None or bool(matches(cell)))
            and (recase is None or recase(cell) == cell)
        )

    def canonical(self, cell: Cell) -> Cell:
        """Return the normal form of a value.

        With 2 decimals, `3`, `3.0` and `3.001` all give `3.00`.
        """
        if cell is None or not self.is_number or self._is_written(cell) or not self.is_typed(cell):
            return cell
        return numbers.write(Decimal(cell), self.places)

    @cached_property
    def _is_written(self) -> Callable[[str], object]:
        return numbers.written_form(self.places).fullmatch

    def parsed(self, cells: Cells) -> NDArray[Any]:
        """Numbers as floats and dates as `datetime64`, missing where a cell does not parse."""
        if self.is_number:
            return floats(cells).round(self.places)
        if self.is_date:
            return np.array([self._moment(cell) for cell in cells.tolist()], "datetime64[s]")
        return cells

    def _moment(self, cell: Cell) -> Cell:
        readable = cell and self.is_typed(cell) and dates.read_plain(cell)
        return dates.on_its_clock(cell) if cell and readable else None

    def statistic(self, which: Statistic, cells: Cells) -> str | None:
        """Return the median, mean or mode of the valid cells, or None if there are none."""
        admits = self.admits
        counts = {cell: n for cell, n in Counter[str](cells.tolist()).items() if admits(cell)}
        if not counts:
            return None
        if which != "mode":
            average = numbers.median if which == "median" else numbers.mean
            return numbers.write(average(counts), self.places)
        merged = Counter[str]()
        for cell, count in counts.items():
            merged[str(self.canonical(cell))] += count
        max_count = max(merged.values())
        commonest = (value for value, count in merged.items() if count == max_count)
        return min(commonest, key=Decimal if self.is_number else str)

    def describe(self) -> str:
        """Describe the valid values and the policy for a lost one, as the brief states them."""
        return "; ".join(filter(None, [self.describe_values(), _POLICIES.get(self.if_lost or "")]))

    def describe_values(self) -> str:
        """Describe the valid values, as the brief states them."""
        noun = _NOUNS[self.date_form]
        if self.values is not None:
            noun = "one of " + ", ".join(json.dumps(v, ensure_ascii=False) for v in self.values)
        parts = [noun + (f" in {self.unit}" if self.unit else "")]
        if self.decimals:
            parts.append(f"to {self.decimals} decimal{'s' * (self.decimals > 1)}")
        if self.min is not None and self.max is not None:
            parts.append(f"from {self.min} to {self.max}")
        elif self.min is not None:
            parts.append(f"at least {self.min}")
        elif self.max is not None:
            parts.append(f"at most {self.max}")
        if self.pattern:
            parts.append(f"matching {self.pattern}")
        if self.case:
            parts.append(f"in {self.case} case")
        if self.unique:
            parts.append("unique")
        return ", ".join(parts)


def bound_of(number: Decimal | None) -> Bound | None:
    if number is None:
        return None
    return int(number) if number == number.to_integral() else float(number)
