"""Reading JSON objects as rows: one to a line, or the items of one array."""

import json
import re
from collections.abc import Iterator
from dataclasses import replace
from itertools import islice
from pathlib import Path

from scrubgym.errors import UnreadableError
from scrubgym.tables.files.base import StoredTable, from_values
from scrubgym.tables.files.decoding import decode, unfenced
from scrubgym.tables.files.grids import TABLE_LIMITS
from scrubgym.tables.files.options import FileOptions

# Numbers are kept as text, so that their digits do not change.
_DECODER = json.JSONDecoder(parse_int=str, parse_float=str, parse_constant=str)
_ARRAY = re.compile(r"\s*\[\s*(?={)")
_SPACE, _SEPARATOR = re.compile(r"\s*"), re.compile(r"\s*,?\s*")

_Record = dict[str, object]


def read_records(path: Path, options: FileOptions) -> StoredTable:
    """Read the objects. A missing key gives an empty cell, and a nested value stays JSON text."""
    decoded = decode(path.read_bytes(), options.encoding)
    text = unfenced(decoded.text).replace("\r\n", "\n").replace("\r", "\n").rstrip()
    if not text:
        raise UnreadableError("it is empty")
    lines, records = zip(*islice(_records(text), TABLE_LIMITS.rows + 1), strict=True)
    names = dict.fromkeys(name for record in records for name in record)
    TABLE_LIMITS.check(len(records), len(names))
    # An array on one line has no line for each row, so its rows are numbered instead.
    ids = lines if len(set(lines)) == len(lines) else range(1, len(lines) + 1)
    stored = from_values({name: [record.get(name) for record in records] for name in names}, ids)
    chosen = options.over(FileOptions(encoding=decoded.detected))
    return replace(stored, options=chosen, notes=(*decoded.notes, *stored.notes))


def _records(text: str) -> Iterator[tuple[int, _Record]]:
    """Yield each object with the line on which it starts."""
    array = _ARRAY.match(text)
    if array and not text.endswith("]"):
        raise UnreadableError("its array is not closed, so the file may be cut short")
    between, end = (_SEPARATOR, len(text) - 1) if array else (_SPACE, len(text))
    line, start, stop = 1, 0, array.end() if array else 0
    while (gap := between.match(text, stop)) and gap.end() < end:
        line, start = line + text.count("\n", start, gap.end()), gap.end()
        try:
            record, stop = _DECODER.raw_decode(text, start)
            if not isinstance(record, dict):
                raise UnreadableError(f"line {line} is not a JSON object")
            record = _with_nested_values(record, text[start:stop])
        except (ValueError, RecursionError) as error:
            cause = getattr(error, "msg", error)
            raise UnreadableError(f"line {line} is not JSON: {cause}") from None
        yield line, record


def _with_nested_values(record: _Record, text: str) -> _Record:
    """Parse nested values again, so that their numbers are not written back as strings."""
    if nested := [name for name, value in record.items() if isinstance(value, list | dict)]:
        typed = json.loads(text)
        record |= {name: typed[name] for name in nested}
    if "\\u" in text:
        json.dumps(record, ensure_ascii=False).encode()  # This fails on a lone surrogate.
    return record
