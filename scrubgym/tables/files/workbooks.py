"""Reading Excel workbooks. A formula gives the value that Excel last saved for it."""

import re
import warnings
from collections.abc import Iterator
from contextlib import closing, contextmanager
from itertools import islice
from pathlib import Path
from typing import Any
from xml.etree.ElementTree import ParseError
from zipfile import BadZipFile, ZipFile

from scrubgym.core.limits import MAX_ROWS
from scrubgym.errors import UnreadableError
from scrubgym.tables.files.base import MAX_BYTES, StoredTable, as_text, from_grid

_PADDING = re.compile("00+")
_DIGITS_OF_EXCEL = 15


def sheet_names(path: Path) -> list[str]:
    """List the sheets that are visible and not empty."""
    with _opened(path) as book:
        visible = [sheet for sheet in book.worksheets if sheet.sheet_state == "visible"]
        return [sheet.title for sheet in visible if any(map(any, _rows(sheet)))]


def read_worksheet(path: Path, name: str) -> StoredTable:
    with _opened(path) as book:
        rows = list(_rows(book[name]))
    width = max(map(len, rows), default=0)
    padded = ((line, row + [""] * (width - len(row))) for line, row in enumerate(rows, 1))
    return from_grid((line, row) for line, row in padded if any(row))


def _rows(sheet: Any) -> Iterator[list[str]]:
    sheet.reset_dimensions()  # Some programs save a wrong size, which would cut the table.
    return (list(map(_text, row)) for row in islice(sheet.iter_rows(), 2 * MAX_ROWS))


def _text(cell: Any) -> str:
    """Return a cell as text, applying its format where that matters: 00501, or a date with
    no time.
    """
    value, layout = cell.value, cell.number_format or ""
    if type(value) is int and _PADDING.fullmatch(layout):
        return f"{value:0{len(layout)}}"
    if type(value) is float:
        return as_text(float(f"{value:.{_DIGITS_OF_EXCEL}g}")).removesuffix(".0")
    text = as_text(value)
    return text.removesuffix(" 00:00:00") if cell.data_type == "d" and "h" not in layout else text


@contextmanager
def _opened(path: Path) -> Iterator[Any]:
    from openpyxl import load_workbook  # It is slow to import.

    try:
        with ZipFile(path) as archive:
            if sum(member.file_size for member in archive.infolist()) > MAX_BYTES:
                raise UnreadableError(f"it unpacks to more than {MAX_BYTES >> 20} MB")
        with warnings.catch_warnings(action="ignore"), path.open("rb") as file:
            book = load_workbook(file, read_only=True, data_only=True)
            with closing(book):
                yield book
    except (BadZipFile, KeyError, ParseError, ValueError) as error:
        raise UnreadableError(f"it is not a sound .xlsx workbook ({error})") from None
