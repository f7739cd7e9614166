"""A table as column arrays of text, and its CSV form."""

import csv
import io
import sys
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from itertools import chain
from typing import Any

import numpy as np
from numpy.typing import NDArray

from scrubgym.core.reuse import reusable
from scrubgym.tables.numbers import approximate

ROW = "_row"
_MAX_ROWS_IN_CACHE = 1000

Cell = str | None
Cells = NDArray[np.object_]
Mask = NDArray[np.bool_]
Indices = NDArray[np.int64]


def cells_of(values: Iterable[Cell]) -> Cells:
    """Return the values, each text or None, as an array that can be a table's column."""
    return np.fromiter(values, dtype=object)


def csv_reader(lines: Iterable[str], **dialect: Any) -> Any:
    """Return a `csv.reader` that takes a cell of any length, and not only 131,072 characters."""
    csv.field_size_limit(2**31 - 1)  # The limit belongs to the module, and not to a reader.
    return csv.reader(lines, **dialect)


def is_null(cells: Cells) -> Mask:
    return ~cells.astype(bool)


def factorized(cells: Cells) -> tuple[Cells, Indices]:
    """Return the distinct values in order of appearance, and each cell's index among them."""
    values = cells.tolist()
    places = {value: place for place, value in enumerate(dict.fromkeys(values))}
    return cells_of(places), np.fromiter(map(places.get, values), np.int64, len(values))


def floats(cells: Cells) -> NDArray[np.float64]:
    """Convert cells to floats, with NaN wherever a cell is not a plain number."""
    return np.fromiter(map(approximate, cells.tolist()), np.float64, len(cells))


@dataclass(frozen=True, eq=False)
class Table:
    """An immutable table whose cells are text or None, and never the empty string.

    All values are text so that a cell's type cannot reveal a fault. A changed table shares the
    arrays of its unchanged columns, so `is` tells which columns need to be checked again.
    """

    columns: Mapping[str, Cells]
    ids: Indices

    @property
    def nbytes(self) -> int:
        """An upper bound on its memory: a string that several cells share counts for each."""
        return sum(
            cells.nbytes + sum(map(sys.getsizeof, cells.tolist()))
            for cells in self.columns.values()
        )

    @classmethod
    def numbered(cls, columns: Mapping[str, Cells]) -> "Table":
        """Build a table from columns, with row ids that run from 1."""
        rows = len(next(iter(columns.values())))
        return cls(columns, np.arange(1, rows + 1))

    @classmethod
    def from_rows(cls, header: Sequence[str], rows: Sequence[Sequence[str]]) -> "Table":
        """Build a table from a CSV reader's rows. Only an empty field is null."""
        fields = list(chain.from_iterable(rows))
        if not set(map(len, rows)) <= {len(header)}:
            raise ValueError("The rows are not all as wide as the header.")
        columns = {name: _packed(fields[at :: len(header)]) for at, name in enumerate(header)}
        if ROW not in columns:
            return cls.numbered(columns)
        ids = columns.pop(ROW).astype(np.int64)
        return cls(columns, ids)

    @classmethod
    @reusable
    def from_csv(cls, data: bytes) -> "Table":
        """Read what `to_csv` wrote. Files from anywhere else go through `tables.files`."""
        header, *rows = csv_reader(io.StringIO(data.decode(), newline=""))
        return cls.from_rows(header, rows)

    def to_csv(self, *, ids: bool = True) -> bytes:
        """Return the table as UTF-8 CSV. With `ids`, the first column is `_row`."""
        columns = {ROW: self.ids, **self.columns} if ids else self.columns
        rows = [list(columns), *zip(*(cells.tolist() for cells in columns.values()), strict=True)]
        text = _csv_text(rows, quote_all=False)
        if "\r" in text:  # Before Python 3.13, the writer leaves a lone carriage return unquoted.
            text = _csv_text(rows, quote_all=True)
        return text.encode()

    def __len__(self) -> int:
        return len(self.ids)

    def __getitem__(self, name: str) -> Cells:
        return self.columns[name]

    def with_cells(self, changed: Mapping[str, Cells]) -> "Table":
        """Return the table with these columns replaced or added."""
        return Table({**self.columns, **changed}, self.ids)

    def spliced(self, old: Sequence[str], new: Mapping[str, Cells]) -> "Table":
        """Return the table with the old columns replaced by the new ones, at the first old
        position.
        """
        columns: dict[str, Cells] = {}
        for name, cells in self.columns.items():
            if name == old[0]:
                columns |= new
            elif name not in old:
                columns[name] = cells
        return Table(columns, self.ids)

    def take(self, rows: Mask | Indices) -> "Table":
        """Return the rows that a mask or an array of positions selects, with their ids."""
        return Table({name: cells[rows] for name, cells in self.columns.items()}, self.ids[rows])

    def among(self, ids: Indices) -> Mask:
        """Return a mask of the rows that have these ids. The table's own must be a task's."""
        listed = np.zeros(self.ids.max(initial=0) + 2, np.bool_)
        listed.put(ids, True, mode="clip")
        return listed[self.ids]

    def tuples(self, names: Iterable[str] | None = None) -> list[tuple[Cell, ...]]:
        """Return each row as a tuple of the named columns, or of all the columns."""
        chosen = self.columns if names is None else names
        return list(zip(*(self.columns[name].tolist() for name in chosen), strict=True))


Context = Mapping[str, Table]
"""Clean related tables, by name."""


def _packed(fields: Sequence[str]) -> Cells:
    """Return a column whose distinct values are each stored once, contiguously in memory.

    A CSV reader allocates values row by row, so a pass down a large column would otherwise miss the
    CPU cache at every cell.
    """
    joined = "\0".join(fields).split("\0") if len(fields) > _MAX_ROWS_IN_CACHE else fields
    values = joined if len(joined) == len(fields) else fields
    held: dict[str, Cell] = {"": None}
    return cells_of(map(held.setdefault, values, values))


def _csv_text(rows: Iterable[Iterable[object]], *, quote_all: bool) -> str:
    out = io.StringIO()
    writer = csv.writer(
        out, lineterminator="\n", quoting=csv.QUOTE_ALL if quote_all else csv.QUOTE_MINIMAL
    )
    writer.writerows(rows)
    return out.getvalue()
