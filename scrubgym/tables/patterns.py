"""Regular expressions that declare codes, and the shapes of the values that match them.

A shape writes each digit as `9`, each capital as `A` and each other letter as `a`.
"""

import re
import string
from collections.abc import Callable, Sequence
from functools import lru_cache
from itertools import groupby

from scrubgym.core.regexes import python_regex
from scrubgym.tables.pattern_parser import Either, Pieces, Repeat, pieces_of
from scrubgym.tables.text import BEYOND_ASCII

_LEADING_FLAGS = re.compile(r"\A(?:\(\?[a-zA-Z]+\))+")
_CLASSES = {"9": r"\d", "A": "[A-Z]", "a": "[a-z]"}
_ASCII_SHAPES = bytes.maketrans(
    (string.digits + string.ascii_letters).encode(), b"9" * 10 + b"a" * 26 + b"A" * 26
)


def shape(text: str) -> str:
    shaped = text.encode(errors="surrogatepass").translate(_ASCII_SHAPES)
    if text.isascii():
        return shaped.decode()
    return BEYOND_ASCII.sub(_shape_of_character, shaped.decode(errors="surrogatepass"))


def shapes(texts: Sequence[str]) -> list[str]:
    """Return the shape of each text, several times as fast as a call for each."""
    found = shape("\0".join(texts)).split("\0")
    return found if len(found) == len(texts) else list(map(shape, texts))


def _shape_of_character(match: re.Match[str]) -> str:
    return "A" if match[0].isupper() else "a" if match[0].isalpha() else match[0]


def whole_match(pattern: str) -> Callable[[str], object]:
    """Return a test of whether a whole text matches the pattern, which no text can stall."""
    return python_regex(anchored(pattern)).search


def anchored(pattern: str) -> str:
    """Return a pattern that matches only whole texts. Flags such as `(?i)` must stay in front."""
    flags = "".join(_LEADING_FLAGS.findall(pattern))
    end = "\n" if "x" in flags else ""  # A verbose pattern may end in a comment.
    return rf"{flags}\A(?:{pattern.removeprefix(flags)}{end})\Z" if flags else rf"^(?:{pattern})\Z"


@lru_cache(maxsize=1024)
def fixed_shape(pattern: str) -> str | None:
    """The one shape that all the pattern's values have, if there is one."""
    try:
        return _fixed_shape(pieces_of(pattern))
    except ValueError:
        return None


def _fixed_shape(pieces: Pieces) -> str:
    def only(shapes: set[str]) -> str:
        (single,) = shapes
        return single

    def one(piece: str | Repeat | Either) -> str:
        if isinstance(piece, str):
            return only(set(shape(piece)))
        if isinstance(piece, Either):
            return only({_fixed_shape(option) for option in piece.options})
        return only({_fixed_shape(piece.pieces) * times for times in (piece.least, piece.most)})

    return "".join(map(one, pieces))


def pattern_for(code_shape: str) -> str:
    runs = ((symbol, len(list(run))) for symbol, run in groupby(code_shape))
    return "".join(
        _CLASSES.get(symbol, symbol if symbol in " -" else re.escape(symbol))
        + (f"{{{length}}}" if length > 1 else "")
        for symbol, length in runs
    )
