"""The result type and the size limits that all file readers share."""

import json
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from datetime import date, datetime, time
from decimal import Decimal
from itertools import count

import numpy as np

from scrubgym.errors import UnreadableError
from scrubgym.tables.files.grids import RawTable
from scrubgym.tables.files.options import DETECT, FileOptions
from scrubgym.tables.table import ROW, Cells, Table, cells_of
from scrubgym.tables.text import tidy

MAX_BYTES = 500 << 20
MAX_UNPACKED_BYTES = 4 * MAX_BYTES
MAX_CACHED_BYTES = 1 << 30
"""The size limit of each cache of tables that were read from files."""
_MAX_NAME_LENGTH = 200
_MAX_NAMES_IN_A_NOTE = 5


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
    header: Mapping[str, str] = field(default_factory=dict)
    """The name that the file gives each column, where that differs from its name in `table`."""
    options: FileOptions = DETECT
    """The options that were given, and each choice that differs from a plain file's."""
    notes: tuple[str, ...] = ()
    """What the user should know about how the file was read. Each is a clause about the file."""
    numbers: Mapping[str, str] = field(default_factory=dict)
    """The number behind each text that a workbook's format made, such as 0.125 for `12.5%`."""

    def unformatted(self, names: Iterable[str]) -> Table:
        """Return the table with the numbers behind these columns, instead of what is shown."""
        formatted = [name for name in names if self.numbers and name in self.table.columns]
        return self.table.with_cells(
            {name: cells_of(self.numbers.get(c, c) for c in self.table[name]) for name in formatted}
        )


def check_unpacked(size: int) -> None:
    if size > MAX_UNPACKED_BYTES:
        raise UnreadableError(f"its values take over {MAX_UNPACKED_BYTES >> 20:,} MB when unpacked")


def column_name(name: str) -> str:
    plain = tidy(name).replace("`", "'")[:_MAX_NAME_LENGTH].strip()
    return "row" if plain == ROW else plain


def from_grid(sheet: RawTable) -> StoredTable:
    """Build a table from the rows of a sheet or CSV file."""
    grid = np.array(sheet.rows, object).reshape(len(sheet.rows), len(sheet.header))
    grid[grid == ""] = None
    stored = _stored(sheet.header, [cells.copy() for cells in grid.T], sheet.lines)
    return replace(stored, options=sheet.options, notes=(*sheet.notes, *stored.notes))


def from_values(columns: Mapping[str, Sequence[object]], lines: Iterable[int]) -> StoredTable:
    """Build a table from columns of typed values, as read from a database or a columnar file."""
    binary = [name for name, values in columns.items() if bytes in set(map(type, values))]
    names = [name for name in columns if name not in binary]
    cells = [cells_of(as_text(value) or None for value in columns[name]) for name in names]
    return replace(_stored(names, cells, lines), binary=tuple(map(column_name, binary)))


def check_text(table: Table) -> None:
    """Refuse a table that no CSV file of a task could hold."""
    values = {name: list(filter(None, cells.tolist())) for name, cells in table.columns.items()}
    check_unpacked(sum(sum(map(len, texts)) for texts in values.values()))
    for name, texts in values.items():
        if "\0" in "".join(texts):
            row = next(at for at, cell in enumerate(table[name]) if cell and "\0" in cell)
            raise UnreadableError(
                f"line {table.ids[row]} has a NUL character in the column {name!r}"
            )


def _stored(header: Sequence[str], columns: Sequence[Cells], lines: Iterable[int]) -> StoredTable:
    wanted = [column_name(name) or f"column {n}" for n, name in enumerate(header, 1)]
    names: list[str] = []
    renamed = []
    for name in wanted:
        if name in names:
            numbered = (f"{name[: _MAX_NAME_LENGTH - 4].strip()} {n}" for n in count(2))
            unused = next(each for each in numbered if each not in wanted and each not in names)
            renamed.append(repr(unused))
            name = unused
        names.append(name)
    shown = ", ".join(renamed[:_MAX_NAMES_IN_A_NOTE]) + ", ..." * (
        len(renamed) > _MAX_NAMES_IN_A_NOTE
    )
    return StoredTable(
        Table(dict(zip(names, columns, strict=True)), np.fromiter(lines, np.int64)),
        header={name: given for name, given in zip(names, header, strict=True) if name != given},
        notes=(f"a name that an earlier column has is numbered: {shown}",) if renamed else (),
    )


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
