"""Serializes a value as tokens, which a corruption can replace one at a time."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from decimal import Decimal
from typing import Literal

from scrubgym.documents.values import ABSENT, JsonValue, Path, canonical, children, quoted

TokenRole = Literal["open", "close", "comma", "colon", "key", "value", "end"]

_ESCAPE = re.compile(r"\\.")
_SPELT_OUT = {r"\b": r"\u0008", r"\f": r"\u000c"}


@dataclass(frozen=True)
class JsonLayout:
    indent: str = ""
    """The text of one level of indentation. If it is empty, the document is on one line."""
    space: str = " "

    def line(self, depth: int) -> str:
        return f"\n{self.indent * depth}" if self.indent else ""


ONE_LINE, PACKED, INDENTED = JsonLayout(), JsonLayout(space=""), JsonLayout("  ")


@dataclass(frozen=True)
class Token:
    role: TokenRole
    text: str
    path: Path
    lead: str = ""
    """The whitespace before the token."""
    value: JsonValue = ABSENT
    """The parsed value, if the token is a key or a scalar."""

    @property
    def string(self) -> str:
        """The content of a key or a string. It is empty for any other token."""
        return self.value if isinstance(self.value, str) else ""


def write(value: JsonValue, layout: JsonLayout = ONE_LINE) -> str:
    return "".join(token.lead + token.text for token in tokens_of(value, layout))


def tokens_of(value: JsonValue, layout: JsonLayout) -> list[Token]:
    """Return the value's tokens and then an empty `end` token, so that each has a successor."""
    return [*_tokens(value, layout, (), ""), Token("end", "", ())]


def _tokens(value: JsonValue, layout: JsonLayout, path: Path, lead: str) -> Iterator[Token]:
    if not isinstance(value, dict | list):
        yield Token("value", _scalar(value), path, lead, value)
        return
    opener, closer = ("{", "}") if isinstance(value, dict) else ("[", "]")
    yield Token("open", opener, path, lead)
    for position, (step, child) in enumerate(children(value)):
        inner, lead = (*path, step), layout.line(len(path) + 1)
        if position:
            yield Token("comma", ",", inner)
            lead = lead or layout.space
        if isinstance(step, str):
            yield Token("key", _scalar(step), inner, lead, step)
            yield Token("colon", ":", inner)
            lead = layout.space
        yield from _tokens(child, layout, inner, lead)
    yield Token("close", closer, path, layout.line(len(path)) if value else "")


def _scalar(value: JsonValue) -> str:
    if isinstance(value, str):
        # The brief promises that `\b` and `\f` are never escapes, so `\frac` is seen to be a fault.
        return _ESCAPE.sub(lambda escape: _SPELT_OUT.get(escape[0], escape[0]), quoted(value))
    return str(value) if isinstance(value, Decimal) else canonical(value)
