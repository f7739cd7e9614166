"""Dividing the rows of a sheet or a CSV file into a header and records of equal width."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import takewhile

from scrubgym.core.limits import MAX_COLUMNS, MAX_ROWS
from scrubgym.errors import UnreadableError
from scrubgym.tables.files.headers import Header, Row, find_header, joined_names
from scrubgym.tables.files.options import AmbiguousError, FileOptions

ROOM_FOR_TITLES = 1000
"""The rows and the columns beyond a table's limits that may hold titles and notes."""
_MAX_FOOTNOTES = 100


@dataclass(frozen=True)
class GridLimits:
    rows: int = MAX_ROWS
    columns: int = MAX_COLUMNS
    pads: bool = True
    """Whether a footnote, or a row that lacks an unnamed last column, is padded or refused."""

    def check(self, rows: int, columns: int) -> None:
        if rows > self.rows:
            raise UnreadableError(f"it has more than the limit of {self.rows:,} rows")
        if columns > self.columns:
            raise UnreadableError(f"it has {columns:,} columns, and the limit is {self.columns:,}")


TABLE_LIMITS = GridLimits()


@dataclass(frozen=True)
class RawTable:
    header: list[str]
    rows: list[list[str]]
    lines: list[int]
    """The line of the file on which each row ends."""
    options: FileOptions
    """The options that were given, and each choice that differs from a plain CSV file's."""
    notes: tuple[str, ...]


def collected(rows: Iterable[Row], limits: GridLimits) -> list[Row]:
    """Gather the rows that are not blank, and refuse a table as soon as it is too large."""
    kept = []
    for row in rows:
        if "".join(row.cells).strip():
            if len(row.cells) > limits.columns:
                # A spreadsheet may save thousands of empty fields after the last column.
                while not row.cells[-1] and len(row.cells) > limits.columns:
                    row.cells.pop()
                if len(row.cells) > limits.columns + ROOM_FOR_TITLES:
                    limits.check(0, len(row.cells))
            kept.append(row)
            if len(kept) > limits.rows + ROOM_FOR_TITLES:
                limits.check(len(kept), 0)
    if not kept:
        raise UnreadableError("it is empty")
    return kept


def divided(rows: Sequence[Row], options: FileOptions, limits: GridLimits) -> RawTable:
    """Take the header and the records below it, without the columns that are wholly empty."""
    lines = options.header_lines
    found = find_header(rows) if lines is None else _header_at(rows, lines)
    heading, body = rows[found.positions.start : found.positions.stop], rows[found.positions.stop :]
    header = joined_names(heading) if heading else [""] * len(body[0].cells)
    named = max((at for at, name in enumerate(header, 1) if name), default=len(header))

    ends = reversed(body[-_MAX_FOOTNOTES:] if limits.pads else [])
    footnotes = {row.first for row in takewhile(lambda row: len(row.cells) == 1, ends)}
    used = {at for at, name in enumerate(header) if name}
    unnamed = [at for at, name in enumerate(header) if not name]
    for first, last, cells in body:
        if len(cells) != len(header) and first not in footnotes:
            _check_width(last, cells, named, len(header))
        if unnamed:
            used.update(at for at, cell in enumerate(cells) if cell)
    kept = sorted(used)
    limits.check(len(body), len(kept))
    for row in body if unnamed and not limits.pads else ():
        _check_width(row.last, row.cells, kept[-1] + 1, len(header))

    if found.note and lines is None:
        span = "-".join(str(row.first) for row in heading)
        # A file with titles and no header has no one line to record, so it is found again.
        if span or not found.positions.start:
            options = FileOptions(header_row=span or "0").over(options)
    return RawTable(
        [header[at] for at in kept],
        [_picked(row.cells, kept) for row in body],
        [row.last for row in body],
        options,
        (found.note,) if found.note else (),
    )


def _header_at(rows: Sequence[Row], lines: range) -> Header:
    if not lines:
        return Header(range(0))
    positions = [at for at, row in enumerate(rows) if row.first in lines]
    if not positions:
        raise UnreadableError(f"line {lines[0]} is empty, so it cannot be the header")
    return Header(range(positions[0], positions[-1] + 1))


def _check_width(line: int, cells: Sequence[str], least: int, most: int) -> None:
    if len(cells) < least or any(cells[most:]):
        raise AmbiguousError(
            f"line {line} has {len(cells)} field{'s' * (len(cells) > 1)} where the header has "
            f"{least if len(cells) < least else most}; the file may be cut short, or a value may "
            "need quotes",
            "If the file is sound, give --header-row, --delimiter or --quoting",
        )


def _picked(cells: list[str], kept: Sequence[int]) -> list[str]:
    if len(cells) == len(kept) == kept[-1] + 1:
        return cells
    return [cells[at] if at < len(cells) else "" for at in kept]
