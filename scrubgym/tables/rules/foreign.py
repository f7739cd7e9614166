"""A column of a context table, as a rule reads it."""

from collections.abc import Hashable, Sequence
from dataclasses import dataclass

import numpy as np

from scrubgym.tables.table import Cells, Context, Indices, Mask, Table
from scrubgym.tables.text import listed

OneOrSeveral = str | tuple[str, ...]
"""The name of one column, or the names of several."""


def names_in(given: OneOrSeveral) -> tuple[str, ...]:
    return (given,) if isinstance(given, str) else given


def keys_of(table: Table, names: Sequence[str]) -> Sequence[Hashable]:
    """Return each row's cell in one column, or the tuple of its cells in any other number."""
    if len(names) == 1:
        return list(table[names[0]].tolist())
    return table.tuples(names) if names else [()] * len(table)


def taken(cells: Cells, rows: Indices) -> Cells:
    """Return the cells in these rows, and None where the row is -1."""
    found: Cells = np.append(cells, np.array([None]))[rows]
    return found


def among(rows: Indices, table: Table) -> Mask:
    """Return a mask of these rows of a table. -1 is no row."""
    return np.isin(np.arange(len(table)), rows)


def matching(keys: Sequence[str], names: Sequence[str]) -> str:
    """Return the words for the rows of a context table whose `keys` equal a row's `names`."""
    pairs = zip(keys, names, strict=True)
    return listed(f"whose `{key}` is this row's `{name}`" for key, name in pairs)


@dataclass(frozen=True)
class Foreign:
    """A column of a context table, and the key by which its rows are found."""

    table: str
    key: OneOrSeveral
    column: str

    def rows(self, table: Table, via: OneOrSeveral, context: Context) -> Indices:
        """Return the context row whose key each row has in the columns `via`, or -1."""
        theirs = keys_of(context[self.table], names_in(self.key))
        places = {key: row for row, key in enumerate(theirs)}
        found = (places.get(key, -1) for key in keys_of(table, names_in(via)))
        return np.fromiter(found, np.int64, len(table))

    def at(self, table: Table, via: OneOrSeveral, context: Context) -> Cells:
        """Return the column's value for each row of the table, or None where no key matches."""
        return taken(context[self.table][self.column], self.rows(table, via, context))

    def rows_read(self, table: Table, via: OneOrSeveral, context: Context) -> dict[str, Mask]:
        return {self.table: among(self.rows(table, via, context), context[self.table])}

    def describe(self, via: OneOrSeveral) -> str:
        whose = matching(names_in(self.key), names_in(via))
        return f"the `{self.column}` of the row of `{self.table}` {whose}"
