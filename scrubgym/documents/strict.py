"""Parses JSON strictly by RFC 8259.

`json.loads` alone also accepts NaN, repeated keys and unpaired surrogates.
"""

import json
import re
from collections import Counter
from dataclasses import dataclass
from decimal import Decimal
from itertools import accumulate
from typing import NoReturn

from scrubgym.documents.values import MAX_DIGITS, JsonValue
from scrubgym.errors import UnreadableError

NUMBER = re.compile(r"-?(?:0|[1-9][0-9]*)(?:\.[0-9]+)?(?:[eE][+-]?[0-9]+)?")

_MAX_EXPONENT = 308
# The closing quote is optional, so that a text of unclosed strings is still scanned in one pass.
_STRING = re.compile(r'"(?:[^"\\]++|\\.)*+"?', re.DOTALL)
_BRACKET = re.compile(r"[\[\]{}]")


@dataclass(frozen=True)
class Limits:
    kilobytes: int
    depth: int
    values: int

    @property
    def size(self) -> int:
        return self.kilobytes << 10


OUTPUT_LIMITS = Limits(kilobytes=1024, depth=64, values=20_000)


def parse(data: bytes, limits: Limits = OUTPUT_LIMITS) -> JsonValue:
    """Parse JSON, or raise UnreadableError with the reason.

    Numbers with a point or an exponent become Decimals.
    """
    if len(data) > limits.size:
        raise UnreadableError(f"it is larger than the limit of {limits.kilobytes:,} KB")
    try:
        text = data.decode()
    except UnicodeDecodeError as error:
        raise UnreadableError(f"byte {error.start} is not UTF-8") from None
    if text.startswith("\ufeff"):
        raise UnreadableError("it starts with a byte order mark")
    _check_extent(_STRING.sub("", text), limits)
    try:
        value = json.loads(
            text,
            object_pairs_hook=_object,
            parse_float=_decimal,
            parse_int=lambda digits: int(_decimal(digits)),
            parse_constant=_refuse_constant,
        )
        if "\\u" in text:  # Only an escape can give half of a pair, since the bytes were UTF-8.
            json.dumps(value, ensure_ascii=False, default=str).encode()
    except json.JSONDecodeError as error:
        where = f"line {error.lineno}, column {error.colno}"
        raise UnreadableError(f"{where} is not JSON: {error.msg.removesuffix(' at')}") from None
    except UnicodeEncodeError:
        raise UnreadableError("a string holds half of a surrogate pair") from None
    return value


def _check_extent(skeleton: str, limits: Limits) -> None:
    """Check depth and size on the text without its strings, before the parser can recurse."""
    brackets = _BRACKET.findall(skeleton)
    if max(accumulate(1 if b in "[{" else -1 for b in brackets), default=0) > limits.depth:
        raise UnreadableError(f"it is nested deeper than the limit of {limits.depth} levels")
    if skeleton.count(",") + len(brackets) // 2 > limits.values:
        raise UnreadableError(f"it has more than the limit of {limits.values:,} values")


def _object(pairs: list[tuple[str, JsonValue]]) -> dict[str, JsonValue]:
    if len(members := dict(pairs)) < len(pairs):
        ((key, _),) = Counter(key for key, _ in pairs).most_common(1)
        raise UnreadableError(f"an object has the key {key[:60]!r} twice")
    return members


def _decimal(text: str) -> Decimal:
    exponent = text.lower().partition("e")[2]
    if len(text) > MAX_DIGITS or abs(int(exponent or 0)) > _MAX_EXPONENT:
        raise UnreadableError(
            f"the number {text[:20]} is past the limit of {MAX_DIGITS} characters "
            f"or an exponent of {_MAX_EXPONENT}"
        )
    return Decimal(text)


def _refuse_constant(name: str) -> NoReturn:
    raise UnreadableError(f"{name} is not a JSON value")
