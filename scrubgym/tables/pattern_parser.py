"""Parses the regular expressions that values can be drawn from.

Python's own parser is private. Like it, this one moves a common prefix out of alternatives and
makes a class of one-character alternatives, so that `A|B` and `[AB]` draw the same values.
"""

import codecs
import re
import string
from dataclasses import dataclass
from functools import lru_cache

_EXTRA_REPEATS = 8
"""How far beyond its minimum an open-ended repeat, such as `+`, is drawn."""
_MAX_LENGTH = 10_000
_LIST_THEM = "list the characters that are allowed, as in [a-z]"
_KEEP_IT_SIMPLE = "use only literals, [classes], \\d, \\w, groups, | and repeats"
_CATEGORIES = {
    r"\d": string.digits,
    r"\w": string.ascii_letters + string.digits + "_",
    r"\s": " ",
}
_NEGATIONS = (r"\D", r"\W", r"\S")
_QUANTIFIERS = {"?": ("0", "1"), "*": ("0", ""), "+": ("1", "")}

_ESCAPE = r"\\(?:x..|u....|U.{8}|N\{[^}]*\}|0[0-7]{0,2}|[0-7]{3}|.)"
_CLASS_CHARACTER = rf"\\[0-7]{{1,3}}|{_ESCAPE}|."
_CLASS_MEMBER = re.compile(rf"({_CLASS_CHARACTER})(?:-({_CLASS_CHARACTER}))?", re.DOTALL)
_GAP = re.compile(r"(?:\s|#.*)+", re.ASCII)
"""What a verbose pattern ignores."""
_TOKEN = re.compile(
    rf"""
      (?P<comment> \(\?\#(?:\\.|[^)\\])*\) | \(\?[a-z]+\) )
    | (?P<group> \( (?: \?P<[^>]*> | \?(?P<on>[a-z]*)(?:-(?P<off>[a-z]+))?: | (?!\?) ) )
    | (?P<unsupported> \(\? | \\(?![0-7]{{3}})[1-9] )
    | (?P<repeat> (?: [?*+] | \{{(?:[0-9]+|[0-9]*,[0-9]*)\}} ) (?P<manner>[?+]?) )
    | \[ (?P<class> \^?+\]?+(?:\\.|[^\]\\])* ) \]
    | (?P<anchor> [$^] | \\[AbBzZ] )
    | (?P<character> {_ESCAPE} | . )
    """,
    re.VERBOSE | re.DOTALL,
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
"""A parsed pattern. A string stands for any one of its characters."""


@dataclass(frozen=True)
class _Class:
    members: tuple[tuple[str, str], ...]
    """Each literal, range or category, as its kind and its characters."""


@dataclass(frozen=True)
class _Anchor:
    text: str


@dataclass(frozen=True, eq=False)
class _Compound:
    """A capturing group, a repeat or a choice. It is never part of a common prefix."""

    pieces: Pieces


_Node = _Class | _Anchor | _Compound


@lru_cache(maxsize=1024)
def pieces_of(pattern: str) -> Pieces:
    """Parse a pattern.

    Raises `re.error` for bad syntax, and ValueError if values cannot be generated from it.
    """
    verbose = bool(re.compile(pattern).flags & re.VERBOSE)
    pieces = _pieces(_Parser(pattern).group(verbose))
    if _longest(pieces) > _MAX_LENGTH:
        raise ValueError(f"keep them to {_MAX_LENGTH:,} characters")
    return pieces


def _longest(pieces: Pieces) -> int:
    """Count the positions that drawing a value goes through, in every option of a choice."""

    def length(piece: str | Repeat | Either) -> int:
        if isinstance(piece, Repeat):
            return piece.most * _longest(piece.pieces)
        return sum(map(_longest, piece.options)) if isinstance(piece, Either) else 1

    return max(1, sum(map(length, pieces)))


class _Parser:
    """A pattern parser, which relies on `re.compile` to have checked the syntax."""

    def __init__(self, pattern: str) -> None:
        self._pattern, self._position = pattern, 0

    def group(self, verbose: bool) -> list[_Node]:
        """Read to the closing parenthesis, or to the end of the pattern."""
        options: list[list[list[_Node]]] = [[]]
        while (token := self._next(verbose)) and token[0] != ")":
            terms = options[-1]
            if token[0] == "|":
                options.append([])
            elif token["repeat"]:
                terms[-1] = [_repeat(token, _pieces(terms[-1]))]
            elif token["group"]:
                on, off = token["on"] or "", token["off"] or ""
                inner = self.group((verbose or "x" in on) and "x" not in off)
                terms.append(inner if token[0] == "(?:" else [_Compound(_pieces(inner))])
            elif not token["comment"]:
                terms.append([_atom(token)])
        return _choice([[node for term in terms for node in term] for terms in options])

    def _next(self, verbose: bool) -> re.Match[str] | None:
        if verbose and (gap := _GAP.match(self._pattern, self._position)):
            self._position = gap.end()
        if token := _TOKEN.match(self._pattern, self._position):
            self._position = token.end()
        return token


def _atom(token: re.Match[str]) -> _Node:
    if token["unsupported"]:
        raise ValueError(_KEEP_IT_SIMPLE)
    if token["anchor"]:
        return _Anchor(token[0])
    if token[0] == "." or token[0].startswith("[^"):
        raise ValueError(_LIST_THEM)
    members = _CLASS_MEMBER.findall(token["class"]) if token["class"] else [(token[0], "")]
    return _Class(tuple(dict.fromkeys(_member(first, last) for first, last in members)))


def _member(first: str, last: str) -> tuple[str, str]:
    if first in _NEGATIONS:
        raise ValueError(_LIST_THEM)
    if first in _CATEGORIES:
        return "category", _CATEGORIES[first]
    if not last:
        return "literal", _character(first)
    return "range", "".join(map(chr, range(ord(_character(first)), ord(_character(last)) + 1)))


def _character(text: str) -> str:
    """Read one character.

    An escape with a letter or a digit means what it does in a Python string.
    """
    if len(text) > 1 and text[1].isascii() and text[1].isalnum():
        return codecs.decode(text, "unicode_escape")
    return text[-1]


def _repeat(token: re.Match[str], pieces: Pieces) -> _Compound:
    if token["manner"] == "+":
        raise ValueError(_KEEP_IT_SIMPLE)
    counts = _QUANTIFIERS.get(token[0][0]) or token[0].strip("{}?").split(",")
    least = int(counts[0] or 0)
    return _Compound((Repeat(pieces, least, int(counts[-1] or least + _EXTRA_REPEATS)),))


def _choice(options: list[list[_Node]]) -> list[_Node]:
    if len(options) == 1:
        return options[0]
    prefix = []
    while all(options) and all(option[0] == options[0][0] for option in options):
        prefix.append(options[0][0])
        options = [option[1:] for option in options]
    classes = [nodes[0] for nodes in options if len(nodes) == 1 and isinstance(nodes[0], _Class)]
    if len(classes) == len(options):
        members = (member for each in classes for member in each.members)
        return [*prefix, _Class(tuple(dict.fromkeys(members)))]
    return [*prefix, _Compound((Either(tuple(map(_pieces, options))),))]


def _pieces(nodes: list[_Node]) -> Pieces:
    found: list[str | Repeat | Either] = []
    for node in nodes:
        if isinstance(node, _Class):
            found.append("".join(characters for _, characters in node.members))
        elif isinstance(node, _Compound):
            found += node.pieces
    return tuple(found)
