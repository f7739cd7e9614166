"""Reading CSV files that someone else saved: a user's table, or an agent's output.

Differences in encoding and layout are tolerated, but no value is trimmed, parsed or guessed to be
null.
"""

import codecs
import csv
import io
import re
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import islice

from scrubgym.errors import UnreadableError

_DELIMITERS = ",;\t|"
_SAMPLE_ROWS = 200
_SAMPLE_CHARACTERS = 1 << 16
_MARKS = {
    codecs.BOM_UTF32_LE: "utf-32",
    codecs.BOM_UTF32_BE: "utf-32",
    codecs.BOM_UTF16_LE: "utf-16",
    codecs.BOM_UTF16_BE: "utf-16",
    codecs.BOM_UTF8: "utf-8-sig",
}
_NOT_WESTERN = re.compile(rb"[\xc0-\xff\x81-\x90]{4}")
_EXCEL_HINT = re.compile(r'"?sep=(.)"?[\r\n]')

Numbered = tuple[int, list[str]]
"""A row, and the line of the file on which it ends."""


@dataclass(frozen=True)
class RawTable:
    header: list[str]
    rows: list[list[str]]
    lines: list[int]
    """The line of the file on which each row ends."""


def read_sheet(data: bytes) -> RawTable:
    return sheet_of(csv_rows(data))


def csv_rows(data: bytes) -> Iterator[Numbered]:
    text = decoded(data)
    sample = text[:_SAMPLE_CHARACTERS]
    delimiter = _delimiter(sample)
    first = [row for row in _sampled(sample, delimiter) if len(row) > 1][:1]
    spaced = any(all(name.startswith(" ") for name in row[1:]) for row in first)
    lines = io.StringIO(text, newline="")
    reader = csv.reader(lines, delimiter=delimiter, skipinitialspace=spaced, strict=True)
    try:
        for row in islice(reader, 1 if _EXCEL_HINT.match(sample) else 0, None):
            yield reader.line_num, row
    except csv.Error as error:
        raise UnreadableError(f"line {reader.line_num} is not CSV: {error}") from None


def sheet_of(numbered: Iterable[Numbered]) -> RawTable:
    """Find the header and the data, skipping title rows, empty rows and unnamed empty columns."""
    filled = [(line, row) for line, row in numbered if any(map(str.strip, row))]
    if not filled:
        raise UnreadableError("it is empty")
    start = _header_position([row for _, row in filled[:_SAMPLE_ROWS]])
    header, body = filled[start][1], filled[start + 1 :]
    for line, row in body:
        if len(row) < len(header) or any(row[len(header) :]):
            if len(row) > len(header) or any(header[len(row) :]):
                raise UnreadableError(
                    f"line {line} has {len(row)} fields where the header has {len(header)}; "
                    "the file may be cut short, or a value may need quotes"
                )
            row += [""] * (len(header) - len(row))
    kept = [i for i, name in enumerate(header) if name or any(row[i] for _, row in body)]
    header = [header[i] for i in kept]
    if twice := [name for name, count in Counter(header).items() if name and count > 1]:
        raise UnreadableError(f"the header has the column {twice[0][:60]!r} twice")
    rows = [row if len(kept) == len(row) else [row[i] for i in kept] for _, row in body]
    return RawTable(header, rows, [line for line, _ in body])


def decoded(data: bytes) -> str:
    try:
        text = data.decode(_encoding(data))
    except UnicodeDecodeError:
        raise UnreadableError("it is not text in UTF-8, UTF-16 or Windows-1252") from None
    if (position := text.find("\0")) >= 0:
        line = text.count("\n", 0, position) + 1
        raise UnreadableError(f"it is not text: line {line} has a NUL character")
    return text.removesuffix("\x1a")  # Old Windows tools write this end-of-file mark.


def _encoding(data: bytes) -> str:
    if marked := [name for mark, name in _MARKS.items() if data.startswith(mark)]:
        return marked[0]
    if 0 in data[:2]:
        return "utf-16-le" if data[0] else "utf-16-be"
    try:
        data.decode()
    except UnicodeDecodeError:
        # The detector confuses the Latin code pages, so it is used only for other scripts.
        if not _NOT_WESTERN.search(data):
            return "cp1252"
        from charset_normalizer import from_bytes

        if found := from_bytes(data).best():
            return found.encoding
    return "utf-8"


def _delimiter(sample: str) -> str:
    if hint := _EXCEL_HINT.match(sample):
        return hint[1]
    first_line = re.split("[\r\n]", sample.lstrip(), maxsplit=1)[0]
    if len(seen := set(first_line).intersection(_DELIMITERS)) == 1:
        (only,) = seen
        if len({len(row) for row in _sampled(sample, only)[:-1] if row}) <= 1:
            return only
    from clevercsv import Detector  # It is slow to import, and most files do not need it.

    whole_lines = "".join(sample.splitlines(keepends=True)[:_SAMPLE_ROWS])
    dialect = Detector().detect(whole_lines, delimiters=_DELIMITERS)
    return (dialect and dialect.delimiter) or max(_DELIMITERS, key=sample.count)


def _sampled(sample: str, delimiter: str) -> list[list[str]]:
    rows = csv.reader(io.StringIO(sample, newline=""), delimiter=delimiter)
    return list(islice(rows, _SAMPLE_ROWS))


def _header_position(rows: list[list[str]]) -> int:
    """Find the header row. A title or a note fills far fewer cells than it, or is a shorter row."""
    filled = [sum(map(bool, row)) for row in rows]
    first = next(position for position, count in enumerate(filled) if count > max(filled) / 2)
    for position in range(first, len(rows)):
        if len(rows[position]) >= max(filled) or filled[position] == max(filled):
            is_note = rows[first][0].startswith("#") or rows[first][0].endswith(":")
            return position if is_note else first
    return first
