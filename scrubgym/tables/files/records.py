"""Reading Parquet and JSON Lines files."""

import json
from pathlib import Path
from typing import Any

from scrubgym.errors import UnreadableError
from scrubgym.tables.files.base import MAX_BYTES, StoredTable, check_size, from_values
from scrubgym.tables.files.delimited import decoded

_MAX_BYTES_UNPACKED = 4 * MAX_BYTES


def read_parquet(path: Path) -> StoredTable:
    import pyarrow as pa  # Imported late, since other formats do not need it.
    import pyarrow.parquet as pq

    def values(column: Any) -> list[object]:
        # Converted to a double, a float32's 0.1 would read as 0.10000000149.
        exact = column.cast(pa.string()) if pa.types.is_float32(column.type) else column
        return [None if exact is not column and v == "nan" else v for v in exact.to_pylist()]

    try:
        with pq.ParquetFile(path) as file:
            about = file.metadata
            check_size(about.num_rows, len(file.schema_arrow))
            groups = map(about.row_group, range(about.num_row_groups))
            if sum(group.total_byte_size for group in groups) > _MAX_BYTES_UNPACKED:
                raise UnreadableError(f"it unpacks to more than {_MAX_BYTES_UNPACKED >> 20} MB")
            table = file.read()
        names = [name for name in table.column_names if not name.startswith("__index_level_")]
        columns = {name: values(table[name]) for name in names}
    except (pa.ArrowException, KeyError, ValueError) as error:
        raise UnreadableError(f"it is not sound Parquet ({error})") from None
    return from_values(columns, range(1, len(table) + 1))


def read_json_lines(path: Path) -> StoredTable:
    """Read a JSON Lines file.

    A missing key gives an empty cell, and a nested value stays JSON text.
    """
    texts = decoded(path.read_bytes()).replace("\r\n", "\n").replace("\r", "\n").split("\n")
    lines = [number for number, text in enumerate(texts, 1) if text.strip()]
    if not lines:
        raise UnreadableError("it is empty")
    check_size(len(lines), 0)
    records = [_record(line, texts[line - 1]) for line in lines]
    names = dict.fromkeys(name for record in records for name in record)
    check_size(len(records), len(names))
    return from_values({name: [record.get(name) for record in records] for name in names}, lines)


# Numbers are kept as text, so that their digits do not change.
_DECODER = json.JSONDecoder(parse_int=str, parse_float=str, parse_constant=str)


def _record(line: int, text: str) -> dict[str, object]:
    try:
        record = _DECODER.decode(text)
        if not isinstance(record, dict):
            raise UnreadableError(f"line {line} is not a JSON object")
        if nested := [name for name, value in record.items() if isinstance(value, list | dict)]:
            typed = json.loads(text)
            record |= {name: typed[name] for name in nested}
        if "\\u" in text:
            json.dumps(record, ensure_ascii=False).encode()  # This fails on a lone surrogate.
    except (ValueError, RecursionError) as error:
        raise UnreadableError(f"line {line} is not JSON: {getattr(error, 'msg', error)}") from None
    return record
