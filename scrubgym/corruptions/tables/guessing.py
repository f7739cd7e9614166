"""Limits which values are lost, so that guessing the originals cannot pay.

A lost value's original scores as right, and a wrong guess cancels a right one. A guess therefore
pays only if it is right more than half the time.
"""

from collections import Counter

import numpy as np

from scrubgym.tables.columns import Column
from scrubgym.tables.table import Cells, Indices, Mask


class EvenOdds:
    """Keeps a value that fills most of a column to at most half of the column's lost values."""

    def __init__(self, column: Column, cells: Cells) -> None:
        self._is_common = np.zeros(len(cells), np.bool_)
        self._spare = 0
        # Such a value is itself the median and the mode, which the brief then asks for.
        if column.if_lost in ("mean", "empty", "drop"):
            counts = Counter(filter(None, cells.tolist()))
            for value, copies in counts.most_common(1):
                if counts.total() < 2 * copies:
                    self._is_common = cells == value

    def allowed(self, rows: Indices) -> Mask:
        """Return a mask of the rows that may lose their value, and count those as lost."""
        common = self._is_common[rows]
        self._spare += int((~common).sum())
        allowed: Mask = ~common | (np.cumsum(common) <= self._spare)
        self._spare -= int((common & allowed).sum())
        return allowed
