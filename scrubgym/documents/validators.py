"""Extends jsonschema's validators to be exact with decimals and fast on any output."""

import re
from collections.abc import Iterator
from fractions import Fraction
from functools import cache, lru_cache
from typing import Any

import jsonschema
import re2
from jsonschema import FormatChecker, ValidationError

from scrubgym.documents.values import JsonValue, canonical, type_of
from scrubgym.errors import UnreadableError

# The formats are listed, so that no result depends on which optional packages are installed.
FORMATS = FormatChecker(
    [
        *("date", "date-time", "email", "hostname", "ipv4", "ipv6"),
        *("json-pointer", "uri", "uri-reference", "uri-template", "uuid"),
    ]
)
FORMATS.checkers["time"] = jsonschema.Draft202012Validator.FORMAT_CHECKER.checkers["time"]

_DRAFTS = {
    "draft-04": jsonschema.Draft4Validator,
    "draft-06": jsonschema.Draft6Validator,
    "draft-07": jsonschema.Draft7Validator,
    "draft/2019-09": jsonschema.Draft201909Validator,
    "draft/2020-12": jsonschema.Draft202012Validator,
}
_LATEST = "draft/2020-12"
_DRAFT_ADDRESS = re.compile(r"(?:https?://json-schema\.org/(?:(.+)/)?schema#?)?")


def draft_of(schema: dict[str, JsonValue]) -> Any:
    """Return the validator class for the draft that `$schema` names, by default 2020-12."""
    address = str(schema.get("$schema", ""))
    if not (match := _DRAFT_ADDRESS.fullmatch(address)) or match[1] not in (None, *_DRAFTS):
        raise UnreadableError(f"its $schema is {address[:100]!r}, not a draft from 4 to 2020-12")
    return _exact(match[1] or _LATEST)


@lru_cache(maxsize=1024)
def compiled(pattern: str) -> Any:
    """Compile a pattern with RE2 if possible, and otherwise with `re`.

    RE2 runs in linear time and supports `\\p{L}`, but only `re` has lookaround and backreferences.
    """
    options = re2.Options()
    options.log_errors = False
    try:
        return re2.compile(pattern, options)
    except re2.error:
        return re.compile(pattern)


@cache
def _exact(draft: str) -> Any:
    base: Any = _DRAFTS[draft]
    keywords = {"multipleOf": _multiple_of, "pattern": _pattern, "uniqueItems": _unique_items}
    types = base.TYPE_CHECKER.redefine("integer", lambda _, value: _is_integer(base, value))
    extend: Any = jsonschema.validators.extend
    return extend(base, keywords, type_checker=types)


def _is_integer(base: Any, value: JsonValue) -> bool:
    return base.TYPE_CHECKER.is_type(value, "number") and type_of(value) == "integer"


def _multiple_of(
    validator: Any, step: JsonValue, value: JsonValue, _: JsonValue
) -> Iterator[ValidationError]:
    if validator.is_type(value, "number") and Fraction(value) % Fraction(step):
        yield ValidationError(f"{value} is not a multiple of {step}")


def _pattern(
    validator: Any, pattern: str, value: JsonValue, _: JsonValue
) -> Iterator[ValidationError]:
    if isinstance(value, str) and not compiled(pattern).search(value):
        yield ValidationError(f"{value!r} does not match {pattern!r}")


def _unique_items(
    validator: Any, asked: bool, value: JsonValue, _: JsonValue
) -> Iterator[ValidationError]:
    """Check `uniqueItems` by hashing, since jsonschema compares every pair of objects."""
    if asked and isinstance(value, list) and len(set(map(canonical, value))) < len(value):
        yield ValidationError("two items are the same")
