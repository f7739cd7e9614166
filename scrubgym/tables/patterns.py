"""Codes: the regular expressions that declare them, and the shapes that show them.

A shape writes each digit as `9`, each capital as `A` and each other letter as `a`.
"""

import re
import string
from dataclasses import dataclass
from functools import lru_cache
from itertools import groupby
from re import _parser  # type: ignore[attr-defined]
from typing import Any

_OPEN_ENDED = 8
_LIST_THEM = "list the characters that are allowed, as in [a-z]"
_CLASSES = {"9": r"\d", "A": "[A-Z]", "a": "[a-z]"}
_CATEGORIES = {
    "CATEGORY_DIGIT": string.digits,
    "CATEGORY_WORD": string.ascii_letters + string.digits + "_",
    "CATEGORY_SPACE": " ",
}
_ASCII_SHAPES = str.maketrans(
    string.digits + string.ascii_uppercase + string.ascii_lowercase, "9" * 10 + "A" * 26 + "a" * 26
)


@dataclass(frozen=True)
class Repeat:
    pieces: "Pieces"
    least: int
    most: int


@dataclass(frozen=True)
class Either:
    options: "tuple[Pieces, ...]"


Pieces = tuple[str | Repeat | Either, ...]
"""A pattern taken apart. A string stands for any one of its characters."""


@lru_cache(maxsize=1024)
def pieces_of(pattern: str) -> Pieces:
    """Raises ValueError for a pattern that values cannot be drawn from."""
    return _pieces(_parser.parse(pattern))


def _pieces(parsed: Any) -> Pieces:
    found: list[str | Repeat | Either] = []
    for operator, argument in parsed:
        match operator.name:
            case "LITERAL":
                found.append(chr(argument))
            case "IN":
                found.append("".join(_characters(*member) for member in argument))
            case "MAX_REPEAT" | "MIN_REPEAT":
                least, most, inner = argument
                most = least + _OPEN_ENDED if most == _parser.MAXREPEAT else most
                found.append(Repeat(_pieces(inner), least, most))
            case "SUBPATTERN":
                found += _pieces(argument[-1])
            case "BRANCH":
                found.append(Either(tuple(_pieces(option) for option in argument[1])))
            case "AT":
                pass
            case "NOT_LITERAL" | "ANY":
                raise ValueError(_LIST_THEM)
            case _:
                raise ValueError("use only literals, [classes], \\d, \\w, groups, | and repeats")
    return tuple(found)


def _characters(operator: Any, argument: Any) -> str:
    if operator.name == "LITERAL":
        return chr(argument)
    if operator.name == "RANGE":
        return "".join(map(chr, range(argument[0], argument[1] + 1)))
    if operator.name == "CATEGORY" and argument.name in _CATEGORIES:
        return _CATEGORIES[argument.name]
    raise ValueError(_LIST_THEM)


def shape(text: str) -> str:
    if text.isascii():
        return text.translate(_ASCII_SHAPES)
    return "".join(
        "9" if c in string.digits else "A" if c.isupper() else "a" if c.isalpha() else c
        for c in text
    )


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
