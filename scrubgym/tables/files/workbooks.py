"""Reading Excel workbooks. A formula gives the value that Excel last saved for it."""

import zlib
from bisect import bisect_left
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from datetime import datetime, time
from pathlib import Path
from xml.etree.ElementTree import ParseError
from zipfile import BadZipFile, ZipFile

from scrubgym.errors import UnreadableError
from scrubgym.tables.files.base import MAX_BYTES, StoredTable, from_grid
from scrubgym.tables.files.grids import ROOM_FOR_TITLES, TABLE_LIMITS, collected, divided
from scrubgym.tables.files.headers import Row
from scrubgym.tables.files.number_formats import plain_number, shown_moment, shown_number
from scrubgym.tables.files.options import FileOptions
from scrubgym.tables.files.workbook_parts import Merge, Package, StoredCell
from scrubgym.tables.numbers import NUMBER
from scrubgym.tables.text import listed

_MAX_NAMES_IN_A_NOTE = 5


def sheet_names(path: Path) -> list[str]:
    """List the sheets that are visible and not empty."""
    with _opened(path) as package:
        return [
            name
            for name in package.sheets
            if isinstance(next(package.contents(name), None), StoredCell)
        ]


def read_worksheet(path: Path, name: str, options: FileOptions) -> StoredTable:
    with _opened(path) as package:
        sheet = _Sheet(package, name)
    raw = divided(collected(sheet.rows(), TABLE_LIMITS), options, TABLE_LIMITS)
    stored = from_grid(raw)
    return replace(stored, notes=(*stored.notes, *sheet.notes(raw.lines)), numbers=sheet.numbers)


class _Sheet:
    """The filled cells of a worksheet as text. Rows and columns that are empty take no room."""

    def __init__(self, package: Package, name: str) -> None:
        self.numbers: dict[str, str] = {}
        self._counts_from_1904 = package.counts_from_1904
        self._columns: dict[int, dict[int, str]] = {}
        self._uncalculated: dict[int, int] = {}
        """The first row of each column that has a formula with no value."""
        self._repeated: list[Merge] = []
        merges, lines = [], set()
        for item in package.contents(name):
            if isinstance(item, Merge):
                merges.append(item)
                continue
            self._add(item)
            lines.add(item.row)
            TABLE_LIMITS.check(len(lines) - ROOM_FOR_TITLES, 0)
        self._lines = sorted(lines)
        for merge in merges:
            self._fill_down(merge)

    def rows(self) -> Iterator[Row]:
        columns = [self._columns[column] for column in sorted(self._columns)]
        for line in self._lines:
            yield Row(line, line, [column.get(line, "") for column in columns])

    def notes(self, records: list[int]) -> Iterator[str]:
        if self._uncalculated:
            columns = list(self._uncalculated.items())[:_MAX_NAMES_IN_A_NOTE]
            yield (
                f"formulas have no saved values in {listed(self._named(*c) for c in columns)}; "
                "open the workbook in a spreadsheet and save it, so that they are calculated"
            )
        for merge in sorted(self._repeated, key=lambda merge: merge.rows[0]):
            if records and merge.rows[0] >= records[0]:
                where = self._named(merge.column, merge.rows[0])
                yield f"cells are merged in {where}, and each of their rows gets the value"
                return

    def _named(self, column: int, row: int) -> str:
        """Describe a column by its top cell, which is usually its name."""
        from openpyxl.utils.cell import get_column_letter

        top = next(iter(self._columns[column].values()))
        return f"the column {top[:40]!r} (from {get_column_letter(column)}{row})"

    def _add(self, cell: StoredCell) -> None:
        if cell.column not in self._columns:
            self._columns[cell.column] = {}
            if len(self._columns) > 2 * TABLE_LIMITS.columns:
                raise UnreadableError(f"it has over the limit of {TABLE_LIMITS.columns} columns")
        self._columns[cell.column][cell.row] = cell.value and self._text(cell)
        if cell.uncalculated:
            self._uncalculated.setdefault(cell.column, cell.row)

    def _text(self, cell: StoredCell) -> str:
        value, code = cell.value, cell.number_format
        match cell.type:
            case "n":
                text = shown_number(value, code, counts_from_1904=self._counts_from_1904)
                if code != "General" and not NUMBER.fullmatch(text):
                    self.numbers[text] = plain_number(value)
                return text
            case "b":
                return "false" if value in ("0", "false") else "true"
            case "d":
                parse = time.fromisoformat if value[2:3] == ":" else datetime.fromisoformat
                return shown_moment(parse(value.removesuffix("Z")), code)
        return value

    def _fill_down(self, merge: Merge) -> None:
        """Repeat a merged value in each row that it spans, as a reader of the sheet does."""
        column = self._columns.get(merge.column, {})
        if len(merge.rows) < 2 or not (value := column.get(merge.rows[0])):
            return
        first, end = (bisect_left(self._lines, row) for row in (merge.rows[1], merge.rows.stop))
        for at in range(first, end):
            if column.get(self._lines[at]):
                break
            column[self._lines[at]] = value
        if first < end:
            self._repeated.append(merge)


@contextmanager
def _opened(path: Path) -> Iterator[Package]:
    try:
        with ZipFile(path) as archive:
            if sum(member.file_size for member in archive.infolist()) > MAX_BYTES:
                raise UnreadableError(f"it unpacks to more than {MAX_BYTES >> 20} MB")
            yield Package(archive)
    except KeyError as error:
        raise UnreadableError(f"it is not a sound .xlsx workbook (it lacks {error})") from None
    except (
        BadZipFile,
        EOFError,
        IndexError,
        OverflowError,
        ParseError,
        RuntimeError,
        ValueError,
        zlib.error,
    ) as error:
        raise UnreadableError(f"it is not a sound .xlsx workbook ({error})") from None
