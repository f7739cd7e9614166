"""A user's SQLite database, opened so that nothing is written to it or beside it."""

from collections import Counter
from collections.abc import Iterator
from contextlib import closing, contextmanager
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

from scrubgym.errors import UnreadableError
from scrubgym.tables.files.base import StoredTable, column_name, from_values
from scrubgym.tables.files.grids import TABLE_LIMITS
from scrubgym.tables.sql import quoted

if TYPE_CHECKING:
    from sqlite3 import Connection

_TABLES = """
    SELECT name FROM sqlite_master
    WHERE type = 'table' AND name NOT GLOB 'sqlite_*' AND sql NOT LIKE 'CREATE VIRTUAL %'
"""


def table_names(path: Path) -> list[str]:
    """List the tables.

    Views and virtual tables are skipped, since reading one runs the file's code.
    """
    with _opened(path) as db:
        return [name for (name,) in db.execute(_TABLES)]


def read_table(path: Path, name: str) -> StoredTable:
    with _opened(path) as db:
        ((count,),) = db.execute(f"SELECT count(*) FROM {quoted(name)}")
        cursor = db.execute(f"SELECT * FROM {quoted(name)}")
        names = [column[0] for column in cursor.description]
        TABLE_LIMITS.check(count, len(names))
        rows = cursor.fetchall()
        key = db.execute("SELECT name FROM pragma_table_info(?) WHERE pk ORDER BY pk", [name])
        links = db.execute(
            'SELECT id, "from", "table", "to" FROM pragma_foreign_key_list(?)', [name]
        ).fetchall()
        widths = Counter(link for link, *_ in links)
        columns = {column: [row[at] for row in rows] for at, column in enumerate(names)}
        return replace(
            from_values(columns, range(1, len(rows) + 1)),
            key=tuple(column_name(column) for (column,) in key),
            references={
                column_name(column): (parent, to and column_name(to))
                for link, column, parent, to in links
                if widths[link] == 1
            },
        )


@contextmanager
def _opened(path: Path) -> Iterator["Connection"]:
    import sqlite3  # Imported late, since SQLite tasks use a pinned build and never load this one.

    # Read-only mode still creates side files for a WAL database, so a database that is not in use
    # is also opened as immutable.
    in_use = any(path.with_name(path.name + side).exists() for side in ("-wal", "-journal"))
    address = f"{path.resolve().as_uri()}?mode=ro{'' if in_use else '&immutable=1'}"
    try:
        with closing(sqlite3.connect(address, uri=True)) as db:
            db.execute("PRAGMA trusted_schema = OFF")
            yield db
    except sqlite3.Error as error:
        raise UnreadableError(f"SQLite says: {error}") from None
