"""Draws strings that match a pattern, one character position at a time for all rows."""

from collections.abc import Iterator

import numpy as np
from numpy.typing import NDArray

from scrubgym.core.streams import Stream
from scrubgym.tables.pattern_parser import Either, Pieces, Repeat, pieces_of
from scrubgym.tables.table import Mask

_CodePoints = NDArray[np.uint32]
"""The character at one position of every code, or 0 where a code has none there."""


def draw_codes(pattern: str, size: int, rng: Stream) -> NDArray[np.str_]:
    places = list(_draw(pieces_of(pattern), np.ones(size, np.bool_), rng.numpy))
    grid = np.array(places or [np.zeros(size, np.uint32)]).T.copy()
    if not grid.all():  # NumPy ends a string at the zeros that trail it, so the gaps go last.
        grid = np.take_along_axis(grid, np.argsort(grid == 0, kind="stable"), axis=1)
    return grid.view(f"U{grid.shape[1]}").ravel()


def _draw(pieces: Pieces, rows: Mask, rng: np.random.Generator) -> Iterator[_CodePoints]:
    size = np.count_nonzero(rows)

    def among(chosen: Mask) -> Mask:
        if size == len(rows):
            return chosen
        some = rows.copy()
        some[rows] = chosen
        return some

    for piece in pieces:
        match piece:
            case str():
                place, letters = np.zeros(len(rows), np.uint32), np.array([piece]).view(np.uint32)
                place[rows] = letters.take(rng.integers(len(piece), size=size))
                yield place
            case Either(options):
                chosen = rng.integers(len(options), size=size)
                for position, option in enumerate(options):
                    yield from _draw(option, among(chosen == position), rng)
            case Repeat(inner, minimum, maximum):
                times = rng.integers(minimum, maximum + 1, size=size)
                for repeat in range(maximum):
                    yield from _draw(inner, among(times > repeat), rng)
