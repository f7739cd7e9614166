"""Limits which values are lost, so that guessing the originals cannot pay.

A lost value's original scores as right, and a wrong guess cancels a right one. A guess therefore
pays only if it is right more than half the time.
"""

import numpy as np

from scrubgym.tables.columns import Column
from scrubgym.tables.table import Cell, Cells, Indices, Mask, is_null


class EvenOdds:
    """Keeps a value that fills most of a column to at most half of the column's lost values."""

    def __init__(self, column: Column, cells: Cells) -> None:
        self._is_common = np.zeros(len(cells), np.bool_)
        self._spare = 0
        # Such a value is itself the median and the mode, which the brief then asks for.
        if column.if_lost in ("mean", "empty", "drop"):
            filled = cells[~is_null(cells)] if column.nullable else cells
            if common := _majority(filled):
                self._is_common = cells == common

    def allowed(self, rows: Indices) -> Mask:
        """Return a mask of the rows that may lose their value, and count those as lost."""
        common = self._is_common[rows]
        self._spare += int((~common).sum())
        allowed: Mask = ~common | (np.cumsum(common) <= self._spare)
        self._spare -= int((common & allowed).sum())
        return allowed


def _majority(cells: Cells) -> Cell:
    """Return the value that fills more than half of the cells, if one does.

    Such a value is the last, or also fills more than half of the pairs of equal neighbours. Those
    are few in a varied column, so this is much faster than counting every value.
    """
    if not len(cells):
        return None
    left, right = cells[:-1:2], cells[1::2]
    paired = _majority(left[left == right])
    candidate: Cell = cells[-1] if paired is None and len(cells) % 2 else paired
    copies = np.count_nonzero(cells == candidate) if candidate else 0
    return candidate if 2 * copies > len(cells) else None
