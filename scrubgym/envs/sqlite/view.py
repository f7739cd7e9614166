"""What the page shows of a database."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from scrubgym.core.bundle import Task
from scrubgym.core.environment import Observation
from scrubgym.core.views import MAX_SHOWN_ROWS, FamilyView, TableView
from scrubgym.envs.sqlite.env.observation import SqlObservation
from scrubgym.envs.sqlite.task import INPUT
from scrubgym.sandbox.sql.database import opened
from scrubgym.sandbox.sql.messages import SqlValue
from scrubgym.sandbox.sql.pool import SqlError
from scrubgym.tables.inspection import shown
from scrubgym.tables.sql import quoted

MAX_TABLES = 12
_OBJECTS = f"""
    SELECT name FROM sqlite_schema WHERE type IN ('table', 'view') AND name NOT GLOB 'sqlite_*'
    LIMIT {MAX_TABLES}
"""


class SqliteView(FamilyView):
    script = Path(__file__).with_name("view.js")

    def tables(self, task: Task, output: bytes) -> Sequence[TableView]:
        return _database(output)

    def result(self, observation: Observation) -> TableView | None:
        if not isinstance(observation, SqlObservation) or observation.query_result is None:
            return None
        found = observation.query_result
        rows = [[None if v is None else str(v) for v in row.values()] for row in found]
        return TableView("Result", list(found[0]) if found else [], rows, len(rows))

    def inputs(self, task: Task) -> Sequence[TableView]:
        return _database(task.files[INPUT])

    def written(self, name: str, data: bytes) -> Sequence[TableView]:
        return [replace(table, name=f"{name}: {table.name}") for table in _database(data)]

    def answer(self, data: bytes) -> Sequence[TableView]:
        return _database(data)


VIEW = SqliteView()


def _database(data: bytes) -> list[TableView]:
    try:
        with opened(data) as database:
            names = [str(name) for (name,) in database.run(_OBJECTS).rows]
    except SqlError as error:
        return [TableView("database", error=str(error))]
    return [_selected(data, name) for name in names]


def _selected(data: bytes, name: str) -> TableView:
    """A view is the agent's own SQL, and may fail."""
    try:
        with opened(data) as database:
            ((total,),) = database.run(f"SELECT count(*) FROM {quoted(name)}").rows
            result = database.run(f"SELECT * FROM {quoted(name)} LIMIT {MAX_SHOWN_ROWS}")
    except SqlError as error:
        return TableView(name, error=str(error))
    rows = [[_text(v) for v in row] for row in result.rows]
    return TableView(name, result.columns, rows, int(str(total)))


def _text(value: SqlValue) -> str | None:
    """Numbers too, since a browser would round a long integer."""
    if value is None:
        return None
    return shown(f"X'{value.hex().upper()}'" if isinstance(value, bytes) else str(value)) or ""
