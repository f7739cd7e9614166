"""What the page and the report show of a warehouse task."""

import io
import zipfile
import zlib
from collections.abc import Mapping, Sequence
from itertools import islice

from scrubgym.core.bundle import Private, Task
from scrubgym.core.serial import from_json
from scrubgym.core.views import MAX_SHOWN_ROWS, FamilyView, TableView, UnitTexts
from scrubgym.envs.warehouse.task import OUTPUT, Solution, Terms
from scrubgym.events.export import SCHEMA_FILE
from scrubgym.events.schema import Schema
from scrubgym.tables.inspection import shown
from scrubgym.tables.table import csv_reader

_MAX_WRITTEN_TABLES = 4
_MAX_WRITTEN_BYTES = 1 << 26
_MAX_COLUMNS = 100


class WarehouseView(FamilyView):
    scoring = (
        "In a warehouse task a unit is a row, and every incident counts the same in the score, "
        "however many rows it hit."
    )

    def tables(self, task: Task, output: bytes) -> Sequence[TableView]:
        """The tables of events come first, and then the folders."""
        files = _first_export(task, ".csv")
        return [_table(n, files[n]) for n in sorted(files, key=lambda n: (n.count("/"), n))]

    def texts(self, task: Task) -> Mapping[str, str]:
        return {name: data.decode() for name, data in _first_export(task, ".md").items()}

    def written(self, name: str, data: bytes) -> Sequence[TableView] | str:
        if name != OUTPUT:
            return super().written(name, data)
        try:
            with zipfile.ZipFile(io.BytesIO(data)) as archive:
                members = [member for member in archive.infolist() if not member.is_dir()]
                tables = [_member(archive, member) for member in members[:_MAX_WRITTEN_TABLES]]
        except (zipfile.BadZipFile, zlib.error, EOFError, OSError, RuntimeError, ValueError):
            return [TableView(name, error="it is not a zip archive that can be read")]
        return tables or [TableView(name, error="the archive is empty")]

    def answer(self, data: bytes) -> Sequence[TableView] | str:
        with zipfile.ZipFile(io.BytesIO(data)) as archive:
            views = [_table(n, archive.read(n)) for n in archive.namelist() if n.endswith(".csv")]
        return views or "The answer is the reference solver, packed as a program."

    def revealed(self, private: Private) -> Mapping[str, Sequence[str]]:
        solution = from_json(Solution, private.rules)
        lists = {"Incidents": solution.incidents, "True anomalies": solution.anomalies}
        return {title: lines for title, lines in lists.items() if lines}

    def abridged(self, task: Task, part: str, texts: UnitTexts) -> UnitTexts:
        """Of a row that is in more than one version, only the cells that differ, by name."""
        (schema,) = _first_export(task, SCHEMA_FILE).values()
        name = part.rpartition("/")[2]
        columns = next(t.content for t in Schema.from_json(schema).tables if t.name == name)
        rows = {text: text.split(", ") for text in texts if text}
        if len(rows) < 2 or any(len(row) != len(columns) for row in rows.values()):
            return texts
        differing = [at for at in range(len(columns)) if len({r[at] for r in rows.values()}) > 1]

        def cells(text: str) -> str:
            return text and ", ".join(f"{columns[at]}={rows[text][at]}" for at in differing)

        was, got, want = texts
        return cells(was), got and cells(got), cells(want)

    def report_files(
        self, task: Task, private: Private, output: bytes | None, *, aligned: bool
    ) -> Mapping[str, bytes | None]:
        is_program = Terms.of(task.rules).goal == "write_cleaner"
        return {"Program": output} if is_program and not (output or b"").startswith(b"PK") else {}


def _first_export(task: Task, suffix: str) -> dict[str, bytes]:
    folder = Terms.of(task.rules).exports[0]
    return {
        n: data for n, data in task.files.items() if n.startswith(folder) and n.endswith(suffix)
    }


def _member(archive: zipfile.ZipFile, member: zipfile.ZipInfo) -> TableView:
    """`zipfile` bounds what it unpacks only if that is stored or deflated."""
    name = f"{OUTPUT}: {shown(member.filename)}"
    if member.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
        return TableView(name, error="it must be stored or deflated")
    if member.file_size > _MAX_WRITTEN_BYTES:
        return TableView(name, error="it is too large")
    with archive.open(member) as file:
        return _table(name, file.read(member.file_size))


def _table(name: str, data: bytes) -> TableView:
    lines = io.TextIOWrapper(io.BytesIO(data), "utf-8-sig", "backslashreplace", newline="")
    header, *rows = [
        [shown(cell) or "" for cell in row[:_MAX_COLUMNS]]
        for row in islice(csv_reader(lines), MAX_SHOWN_ROWS + 1)
    ] or [[]]
    return TableView(name, header, rows, max(len(rows), data.rstrip(b"\r\n").count(b"\n")))


VIEW = WarehouseView()
