"""A column of a context table, as a rule reads it."""

from dataclasses import dataclass

from scrubgym.tables.table import Cell, Cells, Context, cells_of


@dataclass(frozen=True)
class Foreign:
    """A column of a context table, and the key by which its rows are found."""

    table: str
    key: str
    column: str

    def mapping(self, context: Context) -> dict[Cell, Cell]:
        table = context[self.table]
        return dict(zip(table[self.key].tolist(), table[self.column].tolist(), strict=True))

    def at(self, keys: Cells, context: Context) -> Cells:
        """Return the column's value for each of these keys, or None where no row has the key."""
        return cells_of(map(self.mapping(context).get, keys.tolist()))

    def describe(self, via: str) -> str:
        return f"the `{self.column}` of the row of `{self.table}` whose `{self.key}` is `{via}`"
