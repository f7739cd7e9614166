"""Evaluates expressions on tables of text, and writes the results as cells."""

import math
from collections.abc import Callable
from datetime import datetime, timedelta
from decimal import Decimal
from functools import lru_cache
from typing import Any

import numpy as np
from numpy.typing import NDArray

from scrubgym.core.cache import Memo
from scrubgym.tables import dates, numbers
from scrubgym.tables.columns import Column
from scrubgym.tables.expressions import Expression, Kind, Values
from scrubgym.tables.table import Cell, Cells, Table, cells_of, floats

Floats = NDArray[np.float64]

_EPOCH = datetime(1970, 1, 1)
_MAX_EXACT_STEPS = 1e10
"""Up to this many units of a column's last decimal, floats are trusted to round a result."""
_NEAR_A_HALF = 1e-3
_MAX_DIGITS = 40
"""A cell with more digits than this is not read as a number."""
_UNZONED_LENGTH = len("2024-01-31 12:00:00")
_DATES_KEPT = 1 << 15
"""A rule about dates is checked again after each step, mostly on the same cells."""


@lru_cache(maxsize=1024)
def parsed(text: str, kind: Kind = "number") -> Expression:
    """Return the expression for a text, parsing each text once."""
    return Expression(text, kind)


def evaluated(expression: Expression, table: Table) -> Floats:
    """Return the expression's value in each row, or NaN where a needed cell is unreadable."""
    return np.broadcast_to(expression.evaluate(*_inputs(expression, table)), len(table))


def computed(expression: Expression, table: Table, decimals: int) -> Cells:
    """Return a formula's results as cells, rounded as exact decimal arithmetic rounds them.

    Floats do nearly all rows. Decimals redo those that are huge or close to a half.
    """
    columns, offsets = _inputs(expression, table)
    results = np.broadcast_to(expression.evaluate(columns, offsets), len(table))
    limit = _MAX_EXACT_STEPS / 10.0**decimals
    doubtful = np.abs(results) > limit
    doubtful |= np.abs(results.clip(-limit, limit) * 10.0**decimals % 1 - 0.5) < _NEAR_A_HALF
    for name, kind in expression.kinds.items():
        if kind == "number":
            doubtful |= np.abs(columns[name]) > limit
    cells = written(np.where(doubtful, np.nan, results), decimals)
    if doubtful.any():
        cells[doubtful] = _computed_exactly(expression, table.take(doubtful), decimals)
    return cells


def written(values: Floats, decimals: int) -> Cells:
    """Return floats as cells with this many decimals, and None for NaN."""
    cells, known = np.full(len(values), None, object), ~np.isnan(values)
    # Adding zero turns -0.0 into 0.0.
    distinct, places = np.unique(values[known].round(decimals) + 0.0, return_inverse=True)
    cells[known] = numbers.fixed_point(distinct, decimals)[places]
    return cells


def clock_seconds(cells: Cells) -> Floats:
    """Return dates and times as seconds since 1970 on their own clock, and NaN for other cells."""
    return np.fromiter(map(_CLOCK_SECONDS.__getitem__, cells.tolist()), np.float64, len(cells))


def instants(cells: Cells) -> Floats:
    """Like `clock_seconds`, but zoned times are moved to UTC, so that they can be compared."""
    return clock_seconds(cells) - _offsets(cells)


def quantities(column: Column, cells: Cells) -> Floats:
    """Return numbers as they are, dates as days and times as seconds. An invalid cell is NaN."""
    values = instants(cells) if column.is_date else floats(cells)
    return np.where(column.admitted(cells), values / _seconds_in_a_unit(column), np.nan)


def cells_for(column: Column, values: Floats) -> Cells:
    """Undo `quantities`. Zoned times are written in UTC."""
    if not column.is_date:
        return written(values, column.places)
    cells, known = np.full(len(values), None, object), ~np.isnan(values)
    moments = (values[known] * _seconds_in_a_unit(column)).astype(np.int64).astype("datetime64[s]")
    texts = np.datetime_as_string(moments, "D" if column.type == "date" else "s").tolist()
    cells[known] = [f"{text}Z" if column.zoned else text.replace("T", " ") for text in texts]
    return cells


def _seconds_in_a_unit(column: Column) -> int:
    return 86_400 if column.type == "date" else 1


def _offsets(cells: Cells) -> Floats:
    zoned = (_OFFSETS[c] if c and len(c) > _UNZONED_LENGTH else 0.0 for c in cells.tolist())
    return np.fromiter(zoned, np.float64, len(cells))


def _clock_second(cell: Cell) -> float:
    moment = dates.read_plain(cell)
    return (moment.replace(tzinfo=None) - _EPOCH).total_seconds() if moment else math.nan


def _offset(cell: Cell) -> float:
    moment = dates.read_plain(cell)
    return (moment.utcoffset() or timedelta()).total_seconds() if moment else math.nan


_CLOCK_SECONDS, _OFFSETS = Memo(_clock_second, _DATES_KEPT), Memo(_offset, _DATES_KEPT)


def _inputs(expression: Expression, table: Table) -> tuple[dict[str, Values], dict[str, Values]]:
    readers: dict[Kind, Callable[[Cells], Any]] = {"number": floats, "date": clock_seconds}
    kinds = expression.kinds.items()
    columns = {name: readers.get(kind, np.asarray)(table[name]) for name, kind in kinds}
    return columns, {name: _offsets(table[name]) for name, kind in kinds if kind == "date"}


def _computed_exactly(expression: Expression, table: Table, decimals: int) -> Cells:
    columns, offsets = _inputs(expression, table)
    as_decimals: Any = np.frompyfunc(Decimal, 1, 1)
    for name, kind in expression.kinds.items():
        if kind == "number":
            exact = map(numbers.exact, table[name].tolist())
            columns[name] = np.array([Decimal("nan") if n is None else n for n in exact], object)
        elif kind == "date":
            columns[name], offsets[name] = as_decimals(columns[name]), as_decimals(offsets[name])
    results = np.broadcast_to(expression.evaluate_exactly(columns, offsets), len(table))
    return cells_of(_cell(result, decimals) for result in results.tolist())


def _cell(result: Decimal, decimals: int) -> Cell:
    if not result.is_finite() or result.adjusted() >= _MAX_DIGITS:
        return None
    return numbers.write(result, decimals)
