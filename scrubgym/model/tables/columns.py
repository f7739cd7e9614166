"""The rules that one column's cells obey, each cell on its own."""

import json
import math
import re
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass
from datetime import datetime
from decimal import Decimal
from functools import cached_property, lru_cache, reduce
from typing import Literal

import numpy as np

from scrubgym.model.tables import dates, numbers, patterns, text
from scrubgym.model.tables.table import Cell, Cells, Mask

ColumnType = Literal["id", "text", "choice", "int", "float", "money", "bool", "date", "datetime"]
Statistic = Literal["median", "mean", "mode"]
Policy = Literal["empty", "drop", Statistic]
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
    "datetime": "time as YYYY-MM-DD HH:MM:SS",
}
_POLICIES = {
    "empty": "may be empty, and a lost value is left empty",
    "drop": "a row that has lost this value is dropped",
    "median": "a lost value becomes the median",
    "mean": "a lost value becomes the mean",
    "mode": "a lost value becomes the commonest value",
}


@dataclass(frozen=True)
class Column:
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
    if_lost: Policy | None = None
    """What the answer holds where a value is gone for good. With None, no fault may destroy one."""

    @property
    def is_number(self) -> bool:
        return self.type in ("int", "float", "money")

    @property
    def is_date(self) -> bool:
        return self.type in ("date", "datetime")

    @property
    def is_text(self) -> bool:
        return self.type in ("id", "text", "choice")

    @property
    def is_free_text(self) -> bool:
        return self.type in ("id", "text") and self.pattern is None

    @property
    def nullable(self) -> bool:
        return self.if_lost == "empty"

    @property
    def places(self) -> int:
        return self.decimals or 0

    @property
    def shape(self) -> str | None:
        return patterns.fixed_shape(self.pattern) if self.pattern else None

    @property
    def letter_case(self) -> Literal["lower", "upper"] | None:
        """The one case of all the column's letters, whether declared or implied by its pattern."""
        letters = set(self.shape or "") & {"A", "a"}
        return self.case or ("upper" if letters == {"A"} else "lower" if letters == {"a"} else None)

    @cached_property
    def syntax(self) -> re.Pattern[str] | None:
        """What a cell must look like, where the type alone says so."""
        return {
            "int": numbers.WHOLE_NUMBER,
            "float": numbers.NUMBER,
            "money": numbers.NUMBER,
            "date": dates.DATE,
            "datetime": dates.DATETIME,
        }.get(self.type)

    @property
    def labels(self) -> tuple[str, ...] | None:
        return BOOLEANS if self.type == "bool" else self.values

    @cached_property
    def admits(self) -> Callable[[Cell], bool]:
        """Whether a value is valid here. Null never is; `nullable` says whether it is allowed."""
        if self.labels is not None:
            return frozenset(self.labels).__contains__
        test = (
            self._admits_number
            if self.is_number
            else self._admits_date
            if self.is_date
            else self._admits_text
        )
        return lru_cache(maxsize=None)(lambda cell: cell is not None and test(cell))

    def admitted(self, cells: Cells) -> Mask:
        return np.fromiter(map(self.admits, cells.tolist()), np.bool_, len(cells))

    def is_typed(self, cell: str) -> bool:
        """Whether a value is of the column's type, whatever the other rules say."""
        if self.type == "bool":
            return cell in BOOLEANS
        return self.syntax is None or self.syntax.fullmatch(cell) is not None

    @cached_property
    def bounds(self) -> tuple[float, float]:
        """The range of a number column; open where none is declared, and for other types."""
        if not self.is_number:
            return -math.inf, math.inf
        return (
            -math.inf if self.min is None else float(self.min),
            math.inf if self.max is None else float(self.max),
        )

    def _admits_number(self, cell: str) -> bool:
        if not self.is_typed(cell):
            return False
        low, high = self.bounds
        return low <= float(cell) <= high or low <= float(self.canonical(cell) or "") <= high

    def _admits_date(self, cell: str) -> bool:
        if not self.is_typed(cell):
            return False
        try:
            datetime.fromisoformat(cell)
        except ValueError:
            return False
        return str(self.min or cell) <= cell <= str(self.max or cell)

    def _admits_text(self, cell: str) -> bool:
        return not (
            text.NOT_PLAIN.search(cell)
            or (self.pattern and not re.fullmatch(self.pattern, cell))
            or (self.case == "lower" and cell != cell.lower())
            or (self.case == "upper" and cell != cell.upper())
        )

    def canonical(self, cell: Cell) -> Cell:
        """One spelling for equivalent values: `3`, `3.0` and `3.001` where there are 2 decimals."""
        if cell is None or not self.is_number or not self.is_typed(cell):
            return cell
        return numbers.write(Decimal(cell), self.places)

    def statistic(self, which: Statistic, cells: Cells) -> str | None:
        """The statistic over the valid cells, or None if there are none."""
        valid: list[str] = cells[self.admitted(cells)].tolist()
        if not valid:
            return None
        if which == "mode":
            counts = Counter(str(self.canonical(cell)) for cell in valid)
            order = Decimal if self.is_number else str
            return min(counts, key=lambda value: (-counts[value], order(value)))
        values = sorted(map(Decimal, valid))
        if which == "median":
            values = values[(len(values) - 1) // 2 : len(values) // 2 + 1]
        total = reduce(numbers.EXACT.add, values)
        return numbers.write(numbers.EXACT.divide(total, len(values)), self.places)

    def describe(self) -> str:
        return "; ".join(filter(None, [self.describe_values(), _POLICIES.get(self.if_lost or "")]))

    def describe_values(self) -> str:
        noun = _NOUNS[self.type]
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
