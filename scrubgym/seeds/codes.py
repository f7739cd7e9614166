"""Strings that match a pattern, drawn a column at a time."""

import numpy as np

from scrubgym.model.streams import Stream
from scrubgym.model.tables.patterns import Either, Pieces, Repeat, pieces_of
from scrubgym.model.tables.table import Cells, cells_of


def draw_codes(pattern: str, size: int, rng: Stream) -> Cells:
    return _draw(pieces_of(pattern), size, rng.numpy)


def _draw(pieces: Pieces, size: int, rng: np.random.Generator) -> Cells:
    codes = np.full(size, "", dtype=object)
    for piece in pieces:
        match piece:
            case str():
                codes += cells_of(piece)[rng.integers(len(piece), size=size)]
            case Either(options):
                chosen = rng.integers(len(options), size=size)
                for position, option in enumerate(options):
                    rows = np.flatnonzero(chosen == position)
                    codes[rows] += _draw(option, len(rows), rng)
            case Repeat(inner, least, most):
                times = rng.integers(least, most + 1, size=size)
                for repeat in range(most):
                    rows = np.flatnonzero(times > repeat)
                    codes[rows] += _draw(inner, len(rows), rng)
    return codes
