"""JSON's grammar as an automaton that also reports where a text disagrees with its schema."""

import re
from enum import IntEnum
from json import loads
from typing import NamedTuple

from scrubgym.documents.shapes import Shape
from scrubgym.documents.strict import NUMBER, OUTPUT_LIMITS

CHARACTER = r'(?:[^"\\\x00-\x1f]|\\["\\/nrt]|\\u[0-9a-fA-F]{4})'
"""One character of a string. `\\b` and `\\f` are left out: in a task they are lone backslashes."""
STRING = re.compile(f'"{CHARACTER}*+"')
TOKEN = re.compile(rf"[{{}}\[\]:,]|{STRING.pattern}|{NUMBER.pattern}|(?:true|false|null)\b")

_TYPES = {"{": "object", "[": "array", '"': "string", "t": "boolean", "f": "boolean", "n": "null"}


class Expects(IntEnum):
    VALUE = 1
    KEY = 2
    COLON = 3
    COMMA = 4
    """A comma or the closing bracket comes next."""
    END = 5


STRINGS = (Expects.KEY, Expects.VALUE)


class Frame(NamedTuple):
    closer: str
    shape: Shape


class ParserState(NamedTuple):
    """The state that determines how the rest of a text can be parsed."""

    expects: Expects
    shape: Shape
    """The shape of the value that comes next."""
    frames: tuple[Frame, ...] = ()
    just_opened: bool = False

    def after(self, token: str) -> tuple["ParserState", bool] | None:
        """Return the next state, and whether the token disagrees with the schema.

        Return None if the grammar does not allow the token here.
        """
        expects, shape, frames, just_opened = self
        if token in ("}", "]"):
            closes = (just_opened or expects is Expects.COMMA) and token == frames[-1].closer
            return (_after_value(frames[-1].shape, frames[:-1]), False) if closes else None
        if expects is Expects.COMMA and token == ",":
            return _at_member(frames), False
        if expects is Expects.COLON and token == ":":
            return ParserState(Expects.VALUE, shape, frames), False
        if expects is Expects.KEY and token[0] == '"':
            key = loads(token) if "\\" in token else token[1:-1]
            return ParserState(Expects.COLON, shape[key], frames), not shape.expects(key)
        if expects is not Expects.VALUE or token in (",", ":"):
            return None
        mismatch = _TYPES.get(token[0], "integer") not in shape.types
        if token in ("{", "["):
            if len(frames) == OUTPUT_LIMITS.depth:
                return None
            frame = Frame("}" if token == "{" else "]", shape)
            return _at_member((*frames, frame), just_opened=True), mismatch
        return _after_value(shape, frames), mismatch


def _at_member(frames: tuple[Frame, ...], just_opened: bool = False) -> ParserState:
    closer, shape = frames[-1]
    if closer == "}":
        return ParserState(Expects.KEY, shape, frames, just_opened)
    return ParserState(Expects.VALUE, shape[0], frames, just_opened)


def _after_value(shape: Shape, frames: tuple[Frame, ...]) -> ParserState:
    return (
        ParserState(Expects.COMMA, frames[-1].shape, frames)
        if frames
        else ParserState(Expects.END, shape)
    )
