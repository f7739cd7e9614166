"""Draws strings that match a pattern, one character position at a time for all rows."""

from collections.abc import Iterator
from typing import Any

import numpy as np
from numpy.typing import NDArray

from scrubgym.core.streams import Stream
from scrubgym.tables.pattern_parser import Either, Pieces, Repeat, pieces_of
from scrubgym.tables.table import Mask

_CodePoints = NDArray[np.unsignedinteger[Any]]
"""The character at one position of every code, or 0 where a code has none there."""


def draw_codes(pattern: str, size: int, rng: Stream) -> NDArray[np.str_]:
    places = list(_draw(pieces_of(pattern), np.ones(size, np.bool_), rng.numpy))
    grid = np.array(places or [np.zeros(size, np.uint8)]).T.astype(np.uint32, order="C")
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
                letters = np.array(list(map(ord, piece)), np.min_scalar_type(ord(max(piece))))
                place = drawn = letters.take(rng.integers(len(piece), size=size))
                if size < len(rows):
                    place = np.zeros(len(rows), letters.dtype)
                    place[rows] = drawn
                yield place
            case Either(options):
                chosen = rng.integers(len(options), size=size)
                for position, option in enumerate(options):
                    yield from _draw(option, among(chosen == position), rng)
            case Repeat(inner, minimum, maximum) if minimum == maximum:
                yield from _draw(inner * minimum, rows, rng)
            case Repeat(inner, minimum, maximum):
                times = rng.integers(minimum, maximum + 1, size=size)
                for repeat in range(maximum):
                    yield from _draw(inner, among(times > repeat), rng)
