"""Reading Parquet files. pyarrow is imported late, since other formats do not need it."""

from pathlib import Path
from typing import Any

from scrubgym.errors import UnreadableError
from scrubgym.tables.files.base import MAX_BYTES, StoredTable, check_unpacked, from_values
from scrubgym.tables.files.grids import TABLE_LIMITS

_BYTES_IN_A_VALUE = 8
_MAX_BATCH_ROWS = 1 << 16


def read_table(path: Path) -> StoredTable:
    import pyarrow as pa
    import pyarrow.parquet as pq

    def values(column: Any) -> list[object]:
        # Converted to a double, a float32's 0.1 would read as 0.10000000149.
        exact = column.cast(pa.string()) if pa.types.is_float32(column.type) else column
        return [None if exact is not column and v == "nan" else v for v in exact.to_pylist()]

    try:
        with pq.ParquetFile(path) as file:
            TABLE_LIMITS.check(file.metadata.num_rows, len(file.schema_arrow))
            _check_unpacked_size(path, file.metadata)
            table = file.read()
        names = [name for name in table.column_names if not name.startswith("__index_level_")]
        columns = {name: values(table[name]) for name in names}
    except (pa.ArrowException, KeyError, ValueError, OverflowError) as error:
        raise UnreadableError(f"it is not sound Parquet ({error})") from None
    return from_values(columns, range(1, len(table) + 1))


def _check_unpacked_size(path: Path, about: Any) -> None:
    """Measure the values before any is expanded.

    The sizes in the metadata are not enough, because they count a repeated text only once.
    """
    import pyarrow.parquet as pq

    groups = list(map(about.row_group, range(about.num_row_groups)))
    check_unpacked(sum(group.total_byte_size for group in groups))
    size = 0
    for at, column in enumerate(map(about.schema.column, range(about.num_columns))):
        chunks = [group.column(at) for group in groups]
        size += sum(chunk.num_values for chunk in chunks) * max(_BYTES_IN_A_VALUE, column.length)
        check_unpacked(size)
        if column.physical_type != "BYTE_ARRAY":
            continue
        # Delta encodings cannot be read as a dictionary, so they are read a few rows at a time.
        delta = [chunk for chunk in chunks if any("DELTA" in name for name in chunk.encodings)]
        longest = max((chunk.total_uncompressed_size for chunk in delta), default=1)
        rows = min(_MAX_BATCH_ROWS, max(1, MAX_BYTES // 4 // longest))
        with pq.ParquetFile(path, read_dictionary=None if delta else [column.path]) as file:
            for batch in file.iter_batches(rows, columns=[column.path], use_threads=False):
                size += sum(map(_text_size, batch.columns))
                check_unpacked(size)


def _text_size(array: Any) -> int:
    import pyarrow as pa
    import pyarrow.compute as pc

    if isinstance(array, pa.DictionaryArray):
        return pc.sum(pc.binary_length(array.dictionary).take(array.indices)).as_py() or 0
    if isinstance(array, pa.StructArray):
        return sum(map(_text_size, array.flatten()))
    return _text_size(array.values) if pa.types.is_nested(array.type) else array.nbytes
