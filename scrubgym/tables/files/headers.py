"""Finding the header among the first rows of a sheet or a CSV file.

The main evidence is the columns of numbers and dates: a header has words there, and a record has
not. Each choice other than the first line comes with a note, and so does each close call.
"""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise
from statistics import median_high
from typing import NamedTuple

from scrubgym.tables.numbers import CURRENCY_SIGNS
from scrubgym.tables.text import looks_blank

SAMPLE_ROWS = 200
_MAX_PREAMBLE_ROWS = 30
_MIN_ROWS_TO_JUDGE = 3
_SIGN = rf"[-−+() %{CURRENCY_SIGNS}]{{0,4}}"
_QUANTITY = re.compile(
    r"(?P<date>\d{1,4}([-/.])\d\d?\2\d{1,4}(?:[ T]\d[\d:.+\- APMZ]{0,30})?)"
    rf"|(?P<number>{_SIGN}\d[\d.,'\s]{{0,40}}{_SIGN})"
)
_YEAR = re.compile(r"(?:1[89]|2[01])[0-9]{2}")


class Row(NamedTuple):
    """A row that is not blank, and the lines of the file on which it starts and ends."""

    first: int
    last: int
    cells: list[str]


@dataclass(frozen=True)
class Header:
    positions: range
    """The header's rows. If there are none, the range starts at the first record."""
    note: str | None = None


def find_header(rows: Sequence[Row]) -> Header:
    sample = _Sample(rows[:SAMPLE_ROWS])
    start = sample.first_wide_row()
    for upper in (start - 1, start):
        if sample.has_group_headings(upper):
            lines = f"lines {rows[upper].first} and {rows[upper + 1].first}"
            note = f"{lines} are joined as the header; --header-row overrules that"
            return Header(range(upper, upper + 2), note)
    at = sample.past_preamble(start)
    line, alone = rows[at].first, range(at, at + 1)
    if example := sample.shows_a_record(at):
        return Header(
            range(at, at),
            f"it seems to have no header, as line {line} has {example!r} like the lines below, so "
            f"its columns are numbered; --header-row {line} takes that line as the header",
        )
    if sample.may_continue(at):
        second = rows[at + 1].first
        return Header(
            alone,
            f"line {line} is taken as the header, and line {second} as a record, though it has no "
            f"numbers; --header-row {line}-{second} joins them, and --header-row {second} skips "
            "the first",
        )
    if example := sample.recurring_name(at):
        return Header(
            alone,
            f"line {line} is taken as the header, though {example[:40]!r} is a value in its column "
            "too; --header-row 0 reads a file that has none",
        )
    skipped = f"line {line} is taken as the header, and the lines above it are skipped"
    return Header(alone, f"{skipped}; --header-row overrules that" if at else None)


def joined_names(rows: Sequence[Row]) -> list[str]:
    """Join a header's rows into one. A heading spans the empty cells to its right."""
    width = max(len(row.cells) for row in rows)
    *uppers, names = (row.cells + [""] * (width - len(row.cells)) for row in rows)
    for upper in reversed(uppers):
        heading = ""
        for at, (above, name) in enumerate(zip(upper, names, strict=True)):
            heading = above or heading * bool(name)
            names[at] = name if heading in ("", name) else f"{heading} {name}".strip()
            heading *= name not in ("", above)
    return names


def _kind(cell: str) -> str | None:
    """Return `date` or `number`, or None for any other text."""
    return match.lastgroup if (match := _QUANTITY.fullmatch(cell)) else None


def _filled(row: Row) -> int:
    return len(row.cells) - row.cells.count("")


def _extent(row: Row) -> int:
    return max((at for at, cell in enumerate(row.cells, 1) if cell), default=0)


def _cell(row: Row, column: int) -> str:
    return row.cells[column].strip() if column < len(row.cells) else ""


class _Sample:
    def __init__(self, rows: Sequence[Row]) -> None:
        self._rows = rows
        self._records = rows[len(rows) // 2 :]
        self._width = median_high(map(_extent, self._records))
        self._typed: dict[int, str] = {}
        """The kind of each column that mostly holds numbers or dates."""
        for column in range(self._width if len(rows) >= _MIN_ROWS_TO_JUDGE else 0):
            kinds = Counter(map(_kind, self._values(column)))
            for kind, count in kinds.most_common(1):
                if kind and 2 * count > kinds.total():
                    self._typed[column] = kind

    def first_wide_row(self) -> int:
        """Skip titles, which fill far fewer cells. pandas leaves its index's column unnamed."""
        most = min(self._width, max(map(_filled, self._rows)))
        indexed = 0 in self._typed and self._width == 2
        return next(
            at
            for at, row in enumerate(self._rows)
            if 2 * (_filled(row) + (indexed and not row.cells[0])) > most
        )

    def past_preamble(self, start: int) -> int:
        """Skip lines such as `Account, Till account, EUR`, if two signs point to a later header."""
        rows = self._rows
        for at in range(start + 1, min(start + _MAX_PREAMBLE_ROWS, (len(rows) + start + 1) // 2)):
            row, above = rows[at], rows[start:at]
            if _extent(row) < self._width or row.cells == rows[start].cells:
                continue
            if not (self._is_names(row) and all(_cell(row, column) for column in self._typed)):
                continue
            narrower = all(_extent(each) < self._width for each in above) or (
                len(above) > 1 and max(map(_filled, above)) < _filled(row)
            )
            set_apart = self._follows_a_gap(at) and not self._follows_a_gap(at + 1)
            remark = above[0].cells[0].startswith("#") or above[0].cells[0].endswith(":")
            no_record = not any(map(self._is_record, above))
            typed = bool(self._typed) and (no_record or set_apart)
            if (narrower or set_apart) and narrower + set_apart + remark + typed >= 2:
                return at
        return start

    def has_group_headings(self, at: int) -> bool:
        """Whether this row has headings over some columns, whose names are in the next row."""
        if not 0 <= at < len(self._rows) - 2 or self._follows_a_gap(at + 1):
            return False
        upper, lower = ([_cell(r, c) for c in range(self._width)] for r in self._rows[at : at + 2])
        spans = any(
            upper[c - 1] and upper[c] in ("", upper[c - 1]) and lower[c - 1] and lower[c]
            for c in range(1, self._width)
        )
        too_few_names = len(set(lower) - {""}) < self._width
        is_title = not any(upper[1:])
        return (
            spans
            and too_few_names
            and not is_title
            and any(lower[column] for column in self._typed)
            and self._is_names(self._rows[at + 1])
            and not self._is_names(self._rows[at + 2])
        )

    def shows_a_record(self, at: int) -> str | None:
        """Return a cell of the row if it has numbers and dates wherever the records have."""
        row = self._rows[at]
        if not self._is_record(row) or self._is_names(row):
            return None
        cells = [cell for column in self._typed if (cell := _cell(row, column))]
        return None if _is_series(cells) else cells[0]

    def may_continue(self, at: int) -> bool:
        """Whether the row after this one could be a header too."""
        return any(
            any(_cell(row, column) for column in self._typed) and self._is_names(row)
            for row in self._rows[at + 1 : at + 2]
            if row.cells != self._rows[at].cells
        )

    def recurring_name(self, at: int) -> str | None:
        """Return a name that is also a value of its column, other than in a repeated header."""
        names = self._rows[at].cells
        if self._typed and self._is_names(self._rows[at]):
            return None
        others = (row.cells for row in self._rows[at + 1 :] if row.cells != names)
        pairs = (pair for cells in others for pair in zip(names, cells, strict=False))
        return next((name for name, cell in pairs if name and name == cell), None)

    def _values(self, column: int) -> list[str]:
        return [cell for row in self._records if (cell := _cell(row, column))]

    def _follows_a_gap(self, at: int) -> bool:
        return at < len(self._rows) and self._rows[at].first > self._rows[at - 1].last + 1

    def _is_record(self, row: Row) -> bool:
        cells = {column: _cell(row, column) for column in self._typed}
        alike = [_kind(cell) == self._typed[column] for column, cell in cells.items() if cell]
        return bool(alike) and all(alike)

    def _is_names(self, row: Row) -> bool:
        """Whether no cell is a value. Years are names, over columns that do not hold years."""
        cells = {column: cell for column in range(len(row.cells)) if (cell := _cell(row, column))}
        values = {column: cell for column, cell in cells.items() if _kind(cell)}
        if any(looks_blank(cells[column]) for column in self._typed.keys() & cells):
            return False
        return all(
            _YEAR.fullmatch(cell) and not all(map(_YEAR.fullmatch, self._values(column)))
            for column, cell in values.items()
        )


def _is_series(cells: Sequence[str]) -> bool:
    """Whether these are evenly rising whole numbers, such as the names that pandas gives."""
    if len(cells) < _MIN_ROWS_TO_JUDGE or not all(cell.isdecimal() for cell in cells):
        return False
    steps = {later - earlier for earlier, later in pairwise(map(int, cells))}
    return len(steps) == 1 and min(steps) > 0
