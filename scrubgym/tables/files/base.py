"""The result type and the size limits that all file readers share."""

import json
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from datetime import date, datetime, time
from decimal import Decimal
from itertools import islice

import numpy as np

from scrubgym.core.limits import MAX_COLUMNS, MAX_ROWS
from scrubgym.errors import UnreadableError
from scrubgym.tables.files.delimited import Numbered, sheet_of
from scrubgym.tables.table import ROW, Cells, Table, cells_of
from scrubgym.tables.text import tidy

MAX_BYTES = 500 << 20
MAX_CACHED_BYTES = 1 << 30
"""The size limit of each cache of tables that were read from files."""
_ROOM_FOR_TITLES = 1000


@dataclass(frozen=True)
class StoredTable:
    """One table of a file."""

    table: Table
    """The data. Its ids are line numbers for a text file or a sheet, and otherwise positions from
    1.
    """
    binary: tuple[str, ...] = ()
    """The columns that hold blobs, and so are not in `table`."""
    key: tuple[str, ...] = ()
    references: Mapping[str, tuple[str, str | None]] = field(default_factory=dict)
    """The declared foreign keys: for each column, the parent table, and its column if one
    is named.
    """


def check_size(rows: int, columns: int) -> None:
    if rows > MAX_ROWS:
        raise UnreadableError(f"it has more than the limit of {MAX_ROWS:,} rows")
    if columns > MAX_COLUMNS:
        raise UnreadableError(f"it has {columns:,} columns, and the limit is {MAX_COLUMNS}")


def column_name(name: str) -> str:
    plain = tidy(name).replace("`", "'")[:200].strip()
    return "row" if plain == ROW else plain


def table_of(header: Sequence[str], columns: Iterable[Cells], lines: Iterable[int]) -> Table:
    names = [column_name(name) or f"column {n}" for n, name in enumerate(header, 1)]
    if len(set(names)) < len(names):
        raise UnreadableError("two column names differ only in whitespace")
    return Table(dict(zip(names, columns, strict=True)), np.fromiter(lines, np.int64))


def from_grid(numbered: Iterable[Numbered]) -> StoredTable:
    """Build a table from the rows of a sheet or CSV file. A footnote becomes an invalid row."""
    rows = list(islice(numbered, MAX_ROWS + _ROOM_FOR_TITLES))
    check_size(len(rows) - _ROOM_FOR_TITLES + 1, 0)
    last = next((n for n in reversed(range(len(rows))) if len(rows[n][1]) > 1), len(rows))
    for _, row in rows[last + 1 :]:
        row += [""] * (len(rows[last][1]) - len(row))
    sheet = sheet_of(rows)
    check_size(len(sheet.rows), len(sheet.header))
    grid = np.array(sheet.rows, object).reshape(len(sheet.rows), len(sheet.header))
    grid[grid == ""] = None
    return StoredTable(table_of(sheet.header, (cells.copy() for cells in grid.T), sheet.lines))


def from_values(columns: Mapping[str, Sequence[object]], lines: Iterable[int]) -> StoredTable:
    """Build a table from columns of typed values, as read from a database or a columnar file."""
    binary = [name for name, values in columns.items() if bytes in set(map(type, values))]
    names = [name for name in columns if name not in binary]
    cells = (cells_of(as_text(value) or None for value in columns[name]) for name in names)
    return StoredTable(table_of(names, cells, lines), tuple(map(column_name, binary)))


def as_text(value: object) -> str:
    """Format a typed value as a CSV file would hold it."""
    match value:
        case str():
            return value
        case None:
            return ""
        case bool():
            return "true" if value else "false"
        case float():
            return "" if value != value else f"{Decimal(repr(value)):f}"
        case Decimal():
            return f"{value:f}"
        case datetime():
            return value.isoformat(" ")
        case date() | time():
            return value.isoformat()
        case list() | dict():
            return json.dumps(value, ensure_ascii=False, default=as_text)
    return str(value)
