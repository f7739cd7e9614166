"""The cleaning goal, which is a table task whose table is in a database."""

from dataclasses import dataclass, replace
from typing import Literal

import numpy as np

from scrubgym.core.streams import Stream
from scrubgym.tables.brief import write_brief
from scrubgym.tables.columns import Column
from scrubgym.tables.rules import Rules
from scrubgym.tables.table import ROW, Context, Table, cells_of


@dataclass(frozen=True)
class Cleaning:
    rules: Rules
    context: tuple[Rules, ...]
    """The rules of the clean tables that the dirty one refers to."""
    goal: Literal["clean"] = "clean"

    def brief(self, context: Context, rng: Stream) -> str:
        others = " Changing another table counts as damage." if context else ""
        return (
            f"{write_brief(self.rules, context, rng)}\n\n"
            f"Repair the table in place, in the database. An empty cell is NULL, not ''.{others}"
        )


def stored(rules: Rules, table: Table) -> tuple[Rules, Table]:
    """Return the table as a database holds it, with `_row` as a column and as its key."""
    columns = {ROW: cells_of(map(str, table.ids.tolist())), **table.columns}
    keyed = replace(rules, columns=(Column(ROW, "int"), *rules.columns), key=(ROW,))
    return keyed, Table(columns, table.ids)


def unstored(table: Table) -> Table:
    """Turn `_row` back into ids. An invalid one becomes 0, which marks the row as surplus."""
    columns = dict(table.columns)
    ids = (
        int(cell) if cell and cell.isascii() and cell.isdigit() and len(cell) < 19 else 0
        for cell in columns.pop(ROW).tolist()
    )
    return Table(columns, np.fromiter(ids, np.int64))


def unconstrained(rules: Rules) -> Rules:
    """Return the same columns without the constraints that would reject dirty rows."""
    columns = tuple(replace(column, unique=False, if_lost="empty") for column in rules.columns)
    return Rules(rules.table, columns)
