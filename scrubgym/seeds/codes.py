"""Draws strings that match a pattern, one character position at a time for all rows."""

from collections.abc import Iterator

import numpy as np
from numpy.typing import NDArray

from scrubgym.core.streams import Stream
from scrubgym.tables.pattern_parser import Either, Pieces, Repeat, pieces_of
from scrubgym.tables.table import Cells, Mask, cells_of

_CodePoints = NDArray[np.uint32]
"""The character at one position of every code, or 0 where a code has none there."""


def draw_codes(pattern: str, size: int, rng: Stream) -> Cells:
    places = _draw(pieces_of(pattern), np.ones(size, np.bool_), rng.numpy)
    grid = np.stack([*places, np.full(size, ord("\n"), np.uint32)], axis=1).astype("<u4")
    return cells_of(grid[grid > 0].tobytes().decode("utf-32-le").split("\n")[:-1])


def _draw(pieces: Pieces, rows: Mask, rng: np.random.Generator) -> Iterator[_CodePoints]:
    size = np.count_nonzero(rows)

    def among(chosen: Mask) -> Mask:
        some = rows.copy()
        some[rows] = chosen
        return some

    for piece in pieces:
        match piece:
            case str():
                place = np.zeros(len(rows), np.uint32)
                place[rows] = np.array(list(map(ord, piece)))[rng.integers(len(piece), size=size)]
                yield place
            case Either(options):
                chosen = rng.integers(len(options), size=size)
                for position, option in enumerate(options):
                    yield from _draw(option, among(chosen == position), rng)
            case Repeat(inner, minimum, maximum):
                times = rng.integers(minimum, maximum + 1, size=size)
                for repeat in range(maximum):
                    yield from _draw(inner, among(times > repeat), rng)
