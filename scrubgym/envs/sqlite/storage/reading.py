"""Reads a database's tables as text, so that Python compares them and no collation applies."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from types import NoneType
from typing import cast

from scrubgym.core.reuse import reusable
from scrubgym.envs.sqlite.goals.cleaning import unstored
from scrubgym.sandbox.sql.database import Database, opened
from scrubgym.sandbox.sql.messages import SqlValue
from scrubgym.tables.columns import Column
from scrubgym.tables.rules import Rules
from scrubgym.tables.sql import folded, quoted
from scrubgym.tables.table import ROW, Cell, Cells, Table, cells_of
from scrubgym.tables.task import TableTask


@dataclass(frozen=True)
class DeclaredKeys:
    """The keys that a table declares, with case-folded names."""

    primary: frozenset[str]
    foreign: frozenset[tuple[str, str, str | None]]
    """Each column with the table and column that it refers to. None means that table's key."""


class Reader:
    """Reads tables and keys from an open database. As in SQL, names match whatever their case."""

    def __init__(self, db: Database) -> None:
        self._db = db
        found = db.run("SELECT name, type FROM sqlite_schema WHERE type IN ('table', 'view')").rows
        self._types = {folded(str(name)): str(kind) for name, kind in found}

    def type_of(self, name: str) -> str | None:
        return self._types.get(folded(name))

    def table(self, rules: Rules) -> Table:
        """Read a table or a view, numbering its rows from 1. A missing one has no rows."""
        if self.type_of(rules.table) is None:
            return Table.numbered({name: cells_of([]) for name in rules.by_name})
        result = self._db.run(f"SELECT * FROM main.{quoted(rules.table)}")
        known = {folded(column.name): column for column in (*rules.columns, Column(ROW, "int"))}
        columns = (known.get(folded(name), Column(name, "text")) for name in result.columns)
        values = list(zip(*result.rows, strict=True)) or [()] * len(result.columns)
        return Table.numbered(
            {column.name: _cells(own, column) for column, own in zip(columns, values, strict=True)}
        )

    def keys(self, name: str) -> DeclaredKeys:
        # Statements, because a table called `pragma_table_info` would shadow that function.
        columns = self._db.run(f"PRAGMA main.table_info({quoted(name)})").rows
        listed = self._db.run(f"PRAGMA main.foreign_key_list({quoted(name)})").rows
        by_key = defaultdict(list)
        for key, _, table, own, theirs, *_ in listed:
            target = None if theirs is None else folded(str(theirs))
            by_key[key].append((folded(str(own)), folded(str(table)), target))
        return DeclaredKeys(
            frozenset(folded(str(column)) for _, column, *_, place in columns if place),
            frozenset(parts[0] for parts in by_key.values() if len(parts) == 1),
        )


def read_tables(database: bytes, wanted: Sequence[Rules]) -> list[Table]:
    with opened(database) as db:
        return list(map(Reader(db).table, wanted))


def table_task(database: bytes, rules: Rules, context: Sequence[Rules] = ()) -> TableTask:
    """Read an input database as the table task that it holds."""
    return _table_task(database, rules, *context)


@reusable
def _table_task(database: bytes, rules: Rules, *context: Rules) -> TableTask:
    table, *others = read_tables(database, [rules, *context])
    names = (other.table for other in context)
    return TableTask(rules, unstored(table), dict(zip(names, others, strict=True)))


def _cells(values: Sequence[SqlValue], column: Column) -> Cells:
    """Convert a column. Most hold values of one type, which spares a call for each."""
    types = set(map(type, values))
    if types <= {str, NoneType} and "" not in values:
        return cells_of(cast(Sequence[Cell], values))
    if types == {int} and not column.places:
        return cells_of(map(repr, values))
    return cells_of([_cell(value, column) for value in values])


def _cell(value: SqlValue, column: Column) -> Cell:
    """Convert a value to a cell.

    A blob and the empty string become SQL literals, so that they differ from text and NULL.
    """
    match value:
        case None:
            return None
        case str():
            return value or "''"
        case bytes():
            return f"X'{value.hex()}'"
    return column.canonical(repr(value))
