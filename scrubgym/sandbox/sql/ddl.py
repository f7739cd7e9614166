"""Generates CREATE statements with sqlite-utils. Only a worker imports this module."""

from collections.abc import Sequence
from contextlib import closing

from sqlite_utils import Database

from scrubgym.sandbox.sql.messages import TableLayout


def create_statements(layouts: Sequence[TableLayout]) -> list[str]:
    """Return the statements that create these tables and their indexes.

    Only the text is kept, since sqlite-utils writes pages with the system's own SQLite.
    """
    with closing(Database(memory=True, execute_plugins=False)) as db:
        for layout in layouts:
            table = db.create_table(
                layout.name,
                dict(layout.types),
                pk=layout.key[0] if len(layout.key) == 1 else layout.key or None,
                not_null=layout.not_null,
                foreign_keys=list(layout.references),
            )
            referring = [column for column, _, _ in layout.references]
            for column in dict.fromkeys([*layout.unique, *referring]):
                table.create_index([column], unique=column in layout.unique)
        made = db.execute("SELECT sql FROM sqlite_master WHERE sql IS NOT NULL ORDER BY rowid")
        return [sql for (sql,) in made]
