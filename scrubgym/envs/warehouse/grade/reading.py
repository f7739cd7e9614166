"""Reads the tables in an archive that an agent wrote."""

import csv
import io
import zipfile
import zlib
from collections.abc import Sequence
from pathlib import PurePosixPath

import pandas as pd

from scrubgym.errors import UnreadableError
from scrubgym.events.export import events_in, read_frame, table_file
from scrubgym.events.table import Events

_MAX_GROWTH = 3
_MAX_BYTES_IN_A_CELL = 100
_MAX_EXTRA_COLUMNS = 20
_MAX_HEADER_BYTES = 65_536


def read_output(output: bytes, inputs: Sequence[Events]) -> list[Events | None]:
    """The output's version of each table, or None for one that it leaves out."""
    try:
        with zipfile.ZipFile(io.BytesIO(output)) as archive:
            members = [member for member in archive.infolist() if not member.is_dir()]
            by_name = {PurePosixPath(member.filename).name: member for member in members}
            if len(members) == len(inputs) == 1:  # pandas names a lone member after its archive.
                by_name = {table_file(inputs[0].schema.name): members[0]}
            found = [by_name.get(table_file(given.schema.name)) for given in inputs]
            if not any(found):
                wanted = " or ".join(table_file(given.schema.name) for given in inputs)
                raise UnreadableError(f"the archive does not hold {wanted}")
            return [
                _table(archive, member, given) if member else None
                for member, given in zip(found, inputs, strict=True)
            ]
    except (zipfile.BadZipFile, zlib.error, EOFError, OSError, RuntimeError, ValueError) as error:
        raise UnreadableError(f"it is not a zip archive that can be read: {error}") from None


def _table(archive: zipfile.ZipFile, member: zipfile.ZipInfo, given: Events) -> Events:
    schema, max_rows = given.schema, _MAX_GROWTH * len(given)
    name, width = table_file(schema.name), len(schema.header)
    if member.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
        raise UnreadableError(f"{name} must be stored or deflated")
    max_bytes = len(given) * width * _MAX_BYTES_IN_A_CELL
    with archive.open(member) as file:
        data = file.read(max_bytes + 1)
    if len(data) > max_bytes or max(data.count(b"\n"), data.count(b"\r")) > max_rows:
        raise UnreadableError(f"{name} is more than {_MAX_GROWTH} times the size of the input")
    try:
        # pandas takes seconds over a header of thousands of columns.
        lines = io.StringIO(data[:_MAX_HEADER_BYTES].decode(errors="replace"), newline="")
        if len(next(filter(None, csv.reader(lines)), ())) > width + _MAX_EXTRA_COLUMNS:
            raise UnreadableError(f"{name} has far more columns than the input")
        frame = read_frame(data)
    except (pd.errors.ParserError, pd.errors.EmptyDataError, UnicodeDecodeError) as error:
        raise UnreadableError(f"{name} is not CSV in UTF-8: {str(error).strip()}") from None
    if missing := [column for column in schema.header if column not in frame]:
        raise UnreadableError(f"{name} has no column {missing[0]!r}")
    return events_in(schema, frame, given.texts)
