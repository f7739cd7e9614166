"""Rewriting a pattern so that another engine gives it the same meaning.

The dialects mostly differ in which characters `\\d`, `\\w`, `\\s` and `.` stand for.
"""

import re
import sys
from collections.abc import Callable, Mapping, Sequence

from scrubgym.core.regexes.syntax import ECMA_TOKEN, ESCAPE, PYTHON_TOKEN

_MEMBER = re.compile(f"{ESCAPE}|.", re.DOTALL)
_CODE_POINT = re.compile(r"\\[uU]\{?([0-9A-Fa-f]{1,8})\}?")
_Ranges = Sequence[tuple[int, int]]


def _literal(code: int) -> str:
    return f"\\x{code:02x}" if code < 0x80 else chr(code)


def _written(ranges: _Ranges) -> str:
    return "".join(f"{_literal(first)}-{_literal(last)}" for first, last in ranges)


def _with_opposite(letter: str, ranges: _Ranges) -> dict[str, str]:
    """Return the members of a class such as `\\s`, and those of `\\S`."""
    firsts = [0, *(last + 1 for _, last in ranges)]
    lasts = [*(first - 1 for first, _ in ranges), sys.maxunicode]
    rest = list(zip(firsts, lasts, strict=True))
    return {f"\\{letter}": _written(ranges), f"\\{letter.upper()}": _written(rest)}


_WIDE_SPACES = (
    *((0xA0, 0xA0), (0x1680, 0x1680), (0x2000, 0x200A), (0x2028, 0x2029)),
    *((0x202F, 0x202F), (0x205F, 0x205F), (0x3000, 0x3000)),
)
_PYTHON_CLASSES = {
    r"\d": r"\p{Nd}",
    r"\D": r"\P{Nd}",
    r"\w": r"\p{L}\p{N}_",
    **_with_opposite("s", [(0x09, 0x0D), (0x1C, 0x20), (0x85, 0x85), *_WIDE_SPACES]),
}
_ECMA_CLASSES = {
    **_with_opposite("d", [(0x30, 0x39)]),
    **_with_opposite("w", [(0x30, 0x39), (0x41, 0x5A), (0x5F, 0x5F), (0x61, 0x7A)]),
    **_with_opposite("s", [(0x09, 0x0D), (0x20, 0x20), *_WIDE_SPACES, (0xFEFF, 0xFEFF)]),
}
_ANYTHING = _written([(0, sys.maxunicode)])


def from_python(pattern: str) -> str | None:
    """Return the pattern for RE2, or None if it needs Python's idea of a word.

    One difference remains: `$` does not match before a final line break.
    """
    if {r"\b", r"\B", r"\W"}.intersection(_MEMBER.findall(pattern)):
        return None

    def other(token: str) -> str:
        return r"\z" if token == r"\Z" else token.replace("{,", "{0,")

    return _rewritten(pattern, PYTHON_TOKEN, _PYTHON_CLASSES, other)


def from_ecma(pattern: str, *, re2: bool) -> str:
    """Return the pattern for RE2, or else for the `regex` package."""

    def other(token: str) -> str:
        if token.startswith(r"\k<"):
            return f"(?P={token[3:-1]})"
        if token in (r"\b", r"\B") and not re2:
            return f"(?a:{token})"
        return {".": "[^\\n\\r\u2028\u2029]", "$": r"\z", r"\Z": r"\z", "{": r"\{"}.get(
            token, token
        )

    return _rewritten(pattern, ECMA_TOKEN, _ECMA_CLASSES, other)


def _rewritten(
    pattern: str, syntax: re.Pattern[str], classes: Mapping[str, str], other: Callable[[str], str]
) -> str:
    def rewritten(token: re.Match[str]) -> str:
        if token["members"] == "":
            return f"[{'' if token['negated'] else '^'}{_ANYTHING}]"
        if token["members"]:
            return f"[{token['negated']}{_members(token['members'], classes)}]"
        if token[0] in classes:
            return f"[{classes[token[0]]}]"
        return _character(token[0]) or other(token[0])

    return syntax.sub(rewritten, pattern)


def _members(text: str, classes: Mapping[str, str]) -> str:
    members = _MEMBER.findall(text)

    def rewritten(at: int, member: str) -> str:
        beside_a_class = not classes.keys().isdisjoint(members[max(0, at - 1) : at + 2])
        if member in "[]" or (member == "-" and beside_a_class):
            return f"\\{member}"
        return r"\x08" if member == r"\b" else classes.get(member) or _character(member) or member

    return "".join(rewritten(at, member) for at, member in enumerate(members))


def _character(escape: str) -> str | None:
    """Rewrite an escape that gives a character by its number, which RE2 would not read."""
    if re.fullmatch(r"\\c[A-Za-z]", escape):
        return _literal(ord(escape[2]) % 32)
    if not _CODE_POINT.match(escape):
        return None
    codes = [int(digits, 16) for digits in _CODE_POINT.findall(escape)]
    code = codes[0] if len(codes) == 1 else 0x10000 + (codes[0] % 1024) * 1024 + codes[1] % 1024
    return _literal(code) if code <= sys.maxunicode else None
