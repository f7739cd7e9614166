"""Choosing the reader for a file. Its first bytes decide, since file names are often wrong."""

from collections.abc import Iterator
from contextlib import contextmanager
from functools import lru_cache
from pathlib import Path

from scrubgym.core.cache import SizedCache
from scrubgym.errors import ScrubgymError, UnreadableError, suggest
from scrubgym.tables.files import databases, json_lines, parquet, workbooks
from scrubgym.tables.files.base import (
    MAX_BYTES,
    MAX_CACHED_BYTES,
    StoredTable,
    check_text,
    from_grid,
)
from scrubgym.tables.files.delimited import read_sheet
from scrubgym.tables.files.options import DETECT, AmbiguousError, FileOptions, Format

_SIGNATURES: dict[bytes, Format] = {
    b"SQLite format 3\0": "sqlite",
    b"PK\3\4": "xlsx",
    b"PAR1\x15": "parquet",
}
_REFUSED = {
    b"\xd0\xcf\x11\xe0": "it is an old .xls file, or has a password; save it as .xlsx",
    b"\x1f\x8b": "it is compressed; unpack it first",
}
_JSON_SUFFIXES = (".jsonl", ".ndjson", ".json")
_TABLES: SizedCache[StoredTable] = SizedCache(MAX_CACHED_BYTES)


def format_of(path: Path) -> Format:
    with _reading(path):
        if path.stat().st_size > MAX_BYTES:
            raise UnreadableError(f"it is larger than the limit of {MAX_BYTES >> 20} MB")
        with path.open("rb") as file:
            start = file.read(16)
        if reasons := [reason for mark, reason in _REFUSED.items() if start.startswith(mark)]:
            raise UnreadableError(reasons[0])
    text: Format = "jsonl" if path.suffix.lower() in _JSON_SUFFIXES else "csv"
    return next((name for mark, name in _SIGNATURES.items() if start.startswith(mark)), text)


def tables_in(path: Path) -> list[str]:
    """List a database's tables or a workbook's sheets. For any other file the list is empty."""
    return list(_tables_in(path, _version(path)))


def read_stored(path: Path, table: str | None = None, options: FileOptions = DETECT) -> StoredTable:
    """Read one table from a file. `table` is needed only if the file has several."""
    version, path = _version(path), path.resolve()
    return _TABLES.get_or_make(
        (path, table, options, version),
        lambda: _read(path, table, options),
        lambda stored: stored.table.nbytes,
    )


def _version(path: Path) -> tuple[int, ...]:
    with _reading(path):
        about = path.stat()
    return about.st_ino, about.st_mtime_ns, about.st_size


@lru_cache(maxsize=32)
def _tables_in(path: Path, version: tuple[int, ...]) -> list[str]:
    listers = {"sqlite": databases.table_names, "xlsx": workbooks.sheet_names}
    lister = listers.get(format_of(path))
    with _reading(path):
        return lister(path) if lister else []


def _read(path: Path, table: str | None, options: FileOptions) -> StoredTable:
    names = tables_in(path)
    if table is None and len(names) == 1:
        (table,) = names
    if (names or table) and table not in names:
        wanted = f"no table {table!r}" if table else "several tables, so name one"
        raise ScrubgymError(f"{path} has {wanted}. {suggest(table or '', names)}")
    form = format_of(path)
    with _reading(path, table):
        if useless := options.keys.keys() - options.for_format(form).keys.keys():
            raise UnreadableError(f"a file in {form} format takes no `{min(useless)}`")
        try:
            stored = _read_as(form, path, table, options)
        except AmbiguousError as error:
            raise UnreadableError(f"{error}. {error.advice}") from None
        check_text(stored.table)
        return stored


def _read_as(form: Format, path: Path, table: str | None, options: FileOptions) -> StoredTable:
    match form:
        case "csv":
            return from_grid(read_sheet(path.read_bytes(), options))
        case "jsonl":
            return json_lines.read_records(path, options)
        case "parquet":
            return parquet.read_table(path)
    if table is None:
        raise UnreadableError("it has no tables")
    if form == "sqlite":
        return databases.read_table(path, table)
    return workbooks.read_worksheet(path, table, options)


@contextmanager
def _reading(path: Path, table: str | None = None) -> Iterator[None]:
    what = f"{table!r} in {path}" if table else path
    try:
        yield
    except OSError as error:
        raise ScrubgymError(f"Cannot read {what}: {error.strerror or error}.") from None
    except UnreadableError as error:
        raise ScrubgymError(f"Cannot read {what}: {error}.") from None
