"""Reading a file that a recipe names."""

from dataclasses import replace
from pathlib import Path

from scrubgym.recipes.tables import TableSpec
from scrubgym.tables.files.base import StoredTable
from scrubgym.tables.files.opening import read_stored

DEFAULT_CODE_PAGE = "cp1252"
_NOTE = f"it is not UTF-8, and is read as {DEFAULT_CODE_PAGE}; --encoding names another code page"


def read_source(spec: TableSpec, path: Path) -> StoredTable:
    """Read a table's `source` or `dirty` file with the table's keys.

    A recipe must always give the same tasks, so its code page has a default and is never guessed.
    """
    stored = read_stored(path, spec.source_table, spec.file_options)
    if spec.encoding is None and is_code_page(stored.options.encoding):
        options = replace(spec.file_options, encoding=DEFAULT_CODE_PAGE)
        stored = read_stored(path, spec.source_table, options)
        stored = replace(stored, notes=(_NOTE, *stored.notes))
    return replace(stored, table=stored.unformatted(spec.bare_numbers))


def is_code_page(detected: str | None) -> bool:
    return detected is not None and not detected.startswith("utf")
