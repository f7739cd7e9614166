"""Writes databases from rules and tables. The same input gives the same bytes on any machine."""

from collections.abc import Sequence
from contextlib import closing
from functools import lru_cache

import apsw

from scrubgym.core.reuse import reusable
from scrubgym.sandbox.sql.database import Database
from scrubgym.sandbox.sql.messages import SqlRow, TableLayout
from scrubgym.sandbox.sql.pool import shared_pool
from scrubgym.tables.columns import Column
from scrubgym.tables.rules import Rules
from scrubgym.tables.sql import quoted
from scrubgym.tables.table import Cells, Table

DatabaseTables = Sequence[tuple[Rules, Table]]
"""A database's tables, each after those that it refers to."""

_DIGITS_OF_A_DOUBLE = 15


def create_statements(contents: DatabaseTables) -> list[str]:
    """Return CREATE statements with the rules as constraints. No row is sent to the worker."""
    return list(_statements(*(_layout(rules, table) for rules, table in contents)))


@lru_cache(maxsize=16)
def _statements(*layouts: TableLayout) -> Sequence[str]:
    """sqlite-utils takes milliseconds, and a task's input, answer and trials have one layout."""
    with shared_pool("grading").borrowed() as worker:
        statements: list[str] = worker.ask("create_statements", layouts, seconds=30)
    return statements


def write_database(contents: DatabaseTables, *views: str) -> bytes:
    """Return a database file. It may hold an answer, so it is written here and not in a worker."""
    with closing(apsw.Connection(":memory:")) as db:
        with db:
            for statement in (*create_statements(contents), *views):
                db.execute(statement)
            for rules, table in contents:
                db.executemany(*_insertion(rules, table))
        return db.serialize("main")


def fill(db: Database, contents: DatabaseTables) -> None:
    for rules, table in contents:
        db.load(*_insertion(rules, table))


def _insertion(rules: Rules, table: Table) -> tuple[str, Sequence[SqlRow]]:
    """Return an INSERT and its rows. Numbers are text, which the column's affinity converts."""
    places = ", ".join("?" * len(rules.columns))
    return f"INSERT INTO {quoted(rules.table)} VALUES ({places})", table.tuples(rules.by_name)


@reusable
def _layout(rules: Rules, table: Table) -> TableLayout:
    return TableLayout(
        rules.table,
        tuple((column.name, _type_of(column, table[column.name])) for column in rules.columns),
        rules.key,
        tuple(column.name for column in rules.columns if not column.nullable),
        tuple(c.name for c in rules.columns if c.unique and (c.name,) != rules.key),
        tuple((r.column, r.table, r.key) for r in rules.references),
    )


def _type_of(column: Column, cells: Cells) -> str:
    """Return TEXT, unless every cell is a number that SQLite would store unchanged.

    A REAL column would repair ` 12.5` by itself, and would round a number of twenty digits.
    """

    def survives(cell: str) -> bool:
        short = (
            len(cell) <= _DIGITS_OF_A_DOUBLE or sum(map(str.isdigit, cell)) <= _DIGITS_OF_A_DOUBLE
        )
        return short and column.is_typed(cell) and column.canonical(cell) == cell

    if not (column.is_number and all(map(survives, filter(None, set(cells.tolist()))))):
        return "TEXT"
    return "INTEGER" if column.type == "int" else "REAL"
