"""What the page shows of an episode beyond its observations: whole tables, and the answer."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import islice

from scrubgym.core.bundle import Bundle
from scrubgym.errors import UnreadableError
from scrubgym.generation.family import family_of
from scrubgym.sandbox.sql.database import opened
from scrubgym.sandbox.sql.messages import SqlValue
from scrubgym.sandbox.sql.pool import SqlError
from scrubgym.tables.inspection import Inspect, shown
from scrubgym.tables.operations import OPERATIONS
from scrubgym.tables.sql import quoted
from scrubgym.tables.table import ROW, Table
from scrubgym.tables.task import TableTask

MAX_ROWS, MAX_TABLES = 500, 12
_MAX_CHARS = 200
_OBJECTS = f"""
    SELECT name FROM sqlite_schema WHERE type IN ('table', 'view') AND name NOT GLOB 'sqlite_*'
    LIMIT {MAX_TABLES}
"""

GUIDES: Mapping[str, str] = {
    "inspect": Inspect.guide,
    **{name: operation.guide for name, operation in OPERATIONS.items()},
    "undo": "takes back the last change",
}


@dataclass(frozen=True)
class TableView:
    name: str
    columns: Sequence[str] = ()
    rows: Sequence[Sequence[object]] = ()
    total: int = 0
    """The rows that it has, of which `rows` are the first."""
    error: str | None = None


@dataclass(frozen=True)
class WrongUnit:
    """A unit that was wrong in the input, or is wrong in the output."""

    part: str
    place: str
    was: str | None
    got: str | None
    want: str | None
    right: bool


@dataclass(frozen=True)
class Review:
    differences: Sequence[WrongUnit]
    """The first few, wrong ones first."""
    mended: int
    wrong: int
    unreadable: str | None
    answer: Sequence[TableView] | str


def work_of(bundle: Bundle, output: bytes) -> list[TableView]:
    """The output as it stands, and any context. A JSON task's is all in its observation."""
    if bundle.task.env == "sqlite":
        return _database(output)
    if bundle.task.env == "json":
        return []
    context = TableTask.opened(bundle.task).context
    return [
        _sheet("table", Table.from_csv(output)),
        *(_sheet(name, table, ids=False) for name, table in context.items()),
    ]


def review_of(bundle: Bundle, output: bytes) -> Review | None:
    if bundle.private is None:
        return None
    family = family_of(bundle.task.env)
    try:
        differences, unreadable = sorted(_differences(bundle, output), key=lambda d: d.right), None
    except UnreadableError as error:
        differences, unreadable = [], str(error)
    data = bundle.private.files[family.answer_name]
    answer: Sequence[TableView] | str
    match bundle.task.env:
        case "tabular":
            answer = [_sheet("table", Table.from_csv(data))]
        case "sqlite":
            answer = _database(data)
        case _:
            answer = data.decode()
    mended = sum(difference.right for difference in differences)
    return Review(differences[:MAX_ROWS], mended, len(differences) - mended, unreadable, answer)


def _differences(bundle: Bundle, output: bytes) -> Iterator[WrongUnit]:
    """Of the first trial alone: any other is on hidden data, which stays hidden."""
    assert bundle.private
    alignment = family_of(bundle.task.env).align(bundle.task, bundle.private, output)
    for units in alignment.trials[0]:
        for place, *texts in zip(units.places, units.was, units.got, units.want, strict=True):
            if len(set(texts)) > 1:
                was, got, want = (text and text[:_MAX_CHARS] for text in texts)
                yield WrongUnit(units.name, str(place), was, got, want, texts[1] == texts[2])


def _sheet(name: str, table: Table, *, ids: bool = True) -> TableView:
    columns = {ROW: table.ids.astype(str), **table.columns} if ids else table.columns
    rows = islice(zip(*columns.values(), strict=True), MAX_ROWS)
    return TableView(
        name,
        list(columns),
        [[shown(cell and str(cell)) for cell in row] for row in rows],
        len(table),
    )


def _database(data: bytes) -> list[TableView]:
    try:
        with opened(data) as database:
            names = [str(name) for (name,) in database.run(_OBJECTS).rows]
    except SqlError as error:
        return [TableView("database", error=str(error))]
    return [_selected(data, name) for name in names]


def _selected(data: bytes, name: str) -> TableView:
    """A view is the player's own SQL, and may fail."""
    try:
        with opened(data) as database:
            ((total,),) = database.run(f"SELECT count(*) FROM {quoted(name)}").rows
            result = database.run(f"SELECT * FROM {quoted(name)} LIMIT {MAX_ROWS}")
    except SqlError as error:
        return TableView(name, error=str(error))
    rows = [[_text(v) for v in row] for row in result.rows]
    return TableView(name, result.columns, rows, int(str(total)))


def _text(value: SqlValue) -> str | None:
    """Numbers too, since a browser would round a long integer."""
    if value is None:
        return None
    return shown(f"X'{value.hex().upper()}'" if isinstance(value, bytes) else str(value)) or ""
