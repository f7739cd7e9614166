"""Reading CSV files that someone else saved: a user's table, or an agent's output.

Only the file's form is forgiven. No value is trimmed, parsed or guessed to be null.
"""

import codecs
import csv
import io
from collections import Counter
from dataclasses import dataclass
from itertools import islice

from scrubgym.errors import UnreadableError

_DELIMITERS = ",;\t|"
_SAMPLE_ROWS = 200


@dataclass(frozen=True)
class Sheet:
    header: list[str]
    rows: list[list[str]]
    lines: list[int]
    """The line of the file on which each row ends."""


def read_sheet(data: bytes) -> Sheet:
    """Title rows above the header and wholly empty rows are passed over."""
    text = _decoded(data)
    delimiter = max(_DELIMITERS, key=lambda candidate: _regularity(text, candidate))
    (_, header), *body = _from_the_header(text, delimiter)
    if len(header) > 1 and all(name.startswith(" ") for name in header[1:]):
        (_, header), *body = _from_the_header(text, delimiter, spaced=True)
    for line, row in body:
        if len(row) != len(header):
            raise UnreadableError(
                f"line {line} has {len(row)} fields where the header has {len(header)}; "
                "the file may be cut short, or a value may need quotes"
            )
    # Spreadsheets save once-used columns as trailing delimiters.
    kept = [i for i, name in enumerate(header) if name or any(row[i] for _, row in body)]
    header = [header[i] for i in kept]
    if twice := [name for name, count in Counter(header).items() if count > 1]:
        raise UnreadableError(f"the header has the column {twice[0][:60]!r} twice")
    rows = [row if len(kept) == len(row) else [row[i] for i in kept] for _, row in body]
    return Sheet(header, rows, [line for line, _ in body])


def _from_the_header(
    text: str, delimiter: str, spaced: bool = False
) -> list[tuple[int, list[str]]]:
    """The rows with their line numbers. `spaced` is for files with a space after each delimiter."""
    lines = io.StringIO(text, newline="")
    reader = csv.reader(lines, delimiter=delimiter, skipinitialspace=spaced, strict=True)
    try:
        numbered = [(reader.line_num, row) for row in reader if any(map(str.strip, row))]
    except csv.Error as error:
        raise UnreadableError(f"line {reader.line_num} is not CSV: {error}") from None
    if not numbered:
        raise UnreadableError("it is empty")
    return numbered[_header_position([row for _, row in numbered[:_SAMPLE_ROWS]]) :]


def _decoded(data: bytes) -> str:
    marked = data.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE))
    for encoding in ["utf-16"] if marked else ["utf-8-sig", "cp1252"]:
        try:
            text = data.decode(encoding)
        except UnicodeDecodeError:
            continue
        if "\0" not in text:
            return text
    raise UnreadableError("it is not text in UTF-8, UTF-16 or Windows-1252")


def _regularity(text: str, delimiter: str) -> tuple[int, int]:
    """How many of the first rows this delimiter splits alike, and into how many fields."""
    sample = io.StringIO(text[: 1 << 20], newline="")
    rows = csv.reader(sample, delimiter=delimiter, skipinitialspace=True)
    try:
        widths = Counter(len(row) for row in islice(rows, _SAMPLE_ROWS) if len(row) > 1)
    except csv.Error:
        return 0, 0
    return max(((count, width) for width, count in widths.items()), default=(0, 0))


def _header_position(rows: list[list[str]]) -> int:
    """A title or a note fills far fewer cells than the header does."""
    filled = [sum(map(bool, row)) for row in rows]
    return next(position for position, count in enumerate(filled) if count > max(filled) / 2)
