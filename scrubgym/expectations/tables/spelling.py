"""Other ways to write a right value, which the score forgives or counts once for a column."""

import re
from collections.abc import Callable, Collection

from scrubgym.tables import numbers
from scrubgym.tables.columns import Column
from scrubgym.tables.table import Cell, Cells, Table, cells_of

_UNNAMED = re.compile(r"|Unnamed: [0-9]+(?:\.[0-9]+)?")
_CODE_AS_FLOAT = re.compile(r"(-?[0-9]+)\.0")


def by_value(column: Column, cell: Cell) -> Cell:
    """Return a number at its column's precision, however it is written, and any other cell as is.

    Unlike `Column.canonical`, this reads `41.0000001` and `4.1e+01` in a column of whole numbers.
    """
    if cell is None or not column.is_number or not numbers.NUMBER.fullmatch(cell):
        return cell
    return numbers.rounded(cell, column.places)


def without_index(table: Table, expected: Collection[str]) -> Table:
    """Drop the unnamed columns of row numbers that `DataFrame.to_csv` writes by default."""

    def is_index(name: str, cells: Cells) -> bool:
        unnamed = name not in expected and _UNNAMED.fullmatch(name)
        return bool(unnamed) and all(cell and cell.isdigit() for cell in cells.tolist())

    kept = {name: cells for name, cells in table.columns.items() if not is_index(name, cells)}
    return Table(kept, table.ids)


class PandasSpelling:
    """Recognizes a column that is written throughout as pandas writes it.

    That is `True` for `true`, `501.0` for the code `501` in a column with gaps, or a date with the
    time `00:00:00`.
    """

    def __init__(self, column: Column, given: Cells, answer: Cells) -> None:
        self._right = set(answer.tolist()) - {None}
        self._respell = _respeller(column)
        # Where the input itself is written so, that spelling is the fault to be repaired.
        self._is_the_fault = self._respelt(given) is not None

    def respelt(self, cells: Cells) -> Cells | None:
        """Return the cells in the answer's spelling, or None unless they are in that of pandas."""
        return None if self._is_the_fault else self._respelt(cells)

    def _respelt(self, cells: Cells) -> Cells | None:
        if not self._right.isdisjoint(cells):
            return None
        respelt = cells_of(cell and self._respell(cell) for cell in cells.tolist())
        return None if self._right.isdisjoint(respelt) else respelt


def _respeller(column: Column) -> Callable[[str], str]:
    if column.type == "date":
        return lambda cell: cell.removesuffix(" 00:00:00")
    booleans = {
        label.title(): label for label in column.labels or () if label.lower() in ("true", "false")
    }
    return lambda cell: (
        code[1] if (code := _CODE_AS_FLOAT.fullmatch(cell)) else booleans.get(cell, cell)
    )
