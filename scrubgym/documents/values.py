"""JSON values with exact numbers, and the paths into them. A value is never changed in place."""

import hashlib
import json
import re
from collections.abc import Iterator
from decimal import Context, Decimal
from enum import Enum
from json.encoder import encode_basestring
from typing import Any, TypeAlias

JsonValue: TypeAlias = Any
"""A JSON value is a dict, list, str, bool, int, Decimal or None, and never a float."""

PathStep = str | int
Path = tuple[PathStep, ...]


class Absent(Enum):
    """A sentinel for a missing value, which is needed because None is JSON's null."""

    ABSENT = "absent"


ABSENT = Absent.ABSENT
MAX_DIGITS = 100

_EXACT = Context(prec=MAX_DIGITS)
_TYPES = {dict: "object", list: "array", str: "string", bool: "boolean", type(None): "null"}
_MAX_KEY_SHOWN_LENGTH = 60
_PLAIN_KEY = re.compile(r"[^\W\d][\w-]*")


def type_of(value: JsonValue) -> str:
    """Return the value's JSON Schema type. `3.0` is an integer, and `true` is not."""
    return _TYPES.get(type(value)) or ("integer" if value == int(value) else "number")


def quoted(text: str) -> str:
    return encode_basestring(text)


def canonical(value: JsonValue) -> str:
    """Return text that is the same for equal values, whatever their key order or number format."""
    match value:
        case str():
            return quoted(value)
        case dict():
            return "{" + ",".join(f"{quoted(k)}:{canonical(value[k])}" for k in sorted(value)) + "}"
        case list():
            return "[" + ",".join(map(canonical, value)) + "]"
        case Decimal():
            return f"{_EXACT.normalize(value):f}" if value else "0"
    return str(value) if type(value) is int else json.dumps(value)


def children(value: JsonValue) -> list[tuple[PathStep, JsonValue]]:
    if isinstance(value, dict):
        return list(value.items())
    return list(enumerate(value)) if isinstance(value, list) else []


def walk(value: JsonValue, path: Path = ()) -> Iterator[tuple[Path, JsonValue]]:
    """Yield every value with its path, parents before their children."""
    yield path, value
    for step, child in children(value):
        yield from walk(child, (*path, step))


def leaves(value: JsonValue, path: Path = ()) -> dict[str, str]:
    """Return the canonical text of each scalar and each empty container, by its location."""
    found: dict[str, str] = {}
    if value is not ABSENT:
        _add_leaves(found, place_of(path), value)
    return found


def _add_leaves(found: dict[str, str], place: str, value: JsonValue) -> None:
    if value and isinstance(value, (dict, list)):
        for step, child in children(value):
            _add_leaves(found, place + _step_text(step), child)
    else:
        found[place] = canonical(value)


def place_of(path: Path) -> str:
    """Format a path for people to read, as in `$.items[0].price`."""
    return "$" + "".join(map(_step_text, path))


def is_within(place: str, outer: str) -> bool:
    return place.startswith(outer) and (place == outer or place[len(outer)] in ".[")


def _step_text(step: PathStep) -> str:
    if isinstance(step, int):
        return f"[{step}]"
    if (
        len(step) > _MAX_KEY_SHOWN_LENGTH
    ):  # A long key is shortened, since the location of every leaf under it repeats it.
        step = f"{step[:40]}…{hashlib.sha256(step.encode()).hexdigest()[:20]}"
    return f".{step}" if _PLAIN_KEY.fullmatch(step) else f"[{quoted(step)}]"


def value_at(document: JsonValue, path: Path) -> JsonValue:
    for step in path:
        document = document[step]
    return document


def put(document: JsonValue, path: Path, value: JsonValue) -> JsonValue:
    """Return a copy of the document with this value at the path. ABSENT deletes what is there."""
    if not path:
        return value
    step, copy = path[0], document.copy()
    if len(path) > 1:
        copy[step] = put(document[step], path[1:], value)
    elif value is ABSENT:
        del copy[step]
    else:
        copy[step] = value
    return copy


def moved(document: JsonValue, source: Path, target: Path) -> JsonValue:
    """Return a copy with a value renamed, moved, wrapped in one more level, or unwrapped."""
    value = value_at(document, source)
    if target[:-1] == source:
        return put(document, source, [value] if target[-1] == 0 else {target[-1]: value})
    if source[:-1] == target:
        return put(document, target, value)
    if source[:-1] == target[:-1]:
        members = value_at(document, source[:-1]).items()
        renamed = {target[-1] if key == source[-1] else key: item for key, item in members}
        return put(document, source[:-1], renamed)
    return put(put(document, source, ABSENT), target, value)
