"""What an agent sees of a database, as data and as text."""

import math
from collections.abc import Iterator, Mapping, Sequence
from itertools import count

from pydantic import Field

from scrubgym.core.environment import Observation
from scrubgym.sandbox.sql import limits
from scrubgym.sandbox.sql.messages import QueryResult, SqlValue
from scrubgym.tables.grid import grid

Shown = int | float | str | None

MAX_ROWS, MAX_COLUMNS = 50, 50
MAX_CHARS_OF_A_VALUE, MAX_CHARS = 1000, 8000

GUIDE = (
    'An action is {"query": "SQL"}, and {"submit": true} ends the episode. A query may hold '
    f"several statements, and shows up to {MAX_ROWS} rows of the last result. If one statement "
    "fails, the whole query is undone. NULL is shown as <null>. "
    "This is SQLite, with REGEXP (RE2), and without ATTACH, "
    f"VACUUM, virtual tables or extensions. Limits: {limits.STATED}."
)


class SqlObservation(Observation):
    session_id: str
    schema_info: str = Field(description="The CREATE statement of everything in the database.")
    rows_affected: int = Field(description="The rows that the last query wrote or deleted.")
    error: str | None = Field(description="Why the last query failed. It then changed nothing.")
    query_result: list[dict[str, Shown]] | None = Field(
        description="The first rows of the last statement that returns rows."
    )
    feedback: str = Field(description="What the last action did, and whether its result is cut.")

    def _text(self) -> str:
        left = "" if self.done else f" {self.steps_left} steps left."
        if self.step_count == 0:
            return f"{self.brief}\n\n{GUIDE}\n\n{self.schema_info}\n\n{self.feedback}{left}"
        if rows := self.query_result:
            table = grid(list(rows[0]), [list(row.values()) for row in rows])
            return f"{table}\n{self.feedback}{left}"
        return f"{self.feedback}{left}"


def cut(text: str, max_chars: int = MAX_CHARS) -> str:
    return text if len(text) <= max_chars else f"{text[:max_chars]}…[cut]"


def first_rows(result: QueryResult) -> list[dict[str, Shown]]:
    """Return as many rows as fit. If even the first is too wide, return the columns that fit."""
    names = _distinct([cut(name, 100) for name in result.columns[:MAX_COLUMNS]])
    rows: list[dict[str, Shown]] = []
    room = MAX_CHARS
    for values in result.rows[:MAX_ROWS]:
        row: dict[str, Shown] = {}
        for name, value in zip(names, map(_shown, values), strict=False):
            room -= len(str(value))
            if room < 0:
                return rows or [row]
            row[name] = value
        rows.append(row)
    return rows


def describe_result(result: QueryResult, shown: Sequence[Mapping[str, Shown]]) -> Iterator[str]:
    if result.changes:
        yield f"{_rows(result.changes)} affected."
    if result.columns:
        whole = len(shown) == len(result.rows)
        yield f"{_rows(len(result.rows))}{'' if whole else f', cut to the first {len(shown)}'}."
    if shown and len(shown[0]) < len(result.columns):
        yield f"{len(result.columns)} columns, cut to the first {len(shown[0])}."
    if result.in_transaction:
        yield "A transaction is open."


def describe_schema_change(before: Mapping[str, str], after: Mapping[str, str]) -> Iterator[str]:
    changes = {
        "Created": [name for name in after if name not in before],
        "Altered": [name for name in after if before.get(name, after[name]) != after[name]],
        "Dropped": [name for name in before if name not in after],
    }
    for verb, names in changes.items():
        if names:
            yield f"{verb} {cut(', '.join(names), MAX_CHARS_OF_A_VALUE)}."


def _rows(number: int) -> str:
    return f"{number} row{'s' * (number != 1)}"


def _shown(value: SqlValue) -> Shown:
    """Convert a value for JSON, which has neither bytes nor infinity."""
    if isinstance(value, bytes):
        value = f"X'{value[:MAX_CHARS_OF_A_VALUE].hex().upper()}'"
    elif isinstance(value, float) and math.isinf(value):
        value = "Inf" if value > 0 else "-Inf"
    return cut(value, MAX_CHARS_OF_A_VALUE) if isinstance(value, str) else value


def _distinct(names: Sequence[str]) -> list[str]:
    """Make the names unique, since a join can repeat them and a row is a dict."""
    distinct: list[str] = []
    for name in names:
        spellings = (f"{name}:{copy}" if copy else name for copy in count())
        distinct.append(next(spelling for spelling in spellings if spelling not in distinct))
    return distinct
