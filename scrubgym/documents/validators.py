"""jsonschema's validator for each draft, with our own keywords."""

import re
from functools import cache
from typing import Any

import jsonschema

from scrubgym.documents import keywords
from scrubgym.documents.values import JsonValue, type_of
from scrubgym.errors import UnreadableError

_KEYWORDS: dict[str, keywords.Keyword] = {
    "additionalProperties": keywords.additional_properties,
    "multipleOf": keywords.multiple_of,
    "pattern": keywords.pattern,
    "patternProperties": keywords.pattern_properties,
    "unevaluatedProperties": keywords.unevaluated_properties,
    "uniqueItems": keywords.unique_items,
}
_REFERENCES = ("$ref", "$dynamicRef", "$recursiveRef")
_HOLD_VALUES = ("const", "default", "enum", "examples")
_HOLD_NAMES = (
    *("$defs", "definitions", "dependencies", "dependentRequired", "dependentSchemas"),
    *("patternProperties", "properties"),
)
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


def normalized(schema: JsonValue, *, named: bool = False) -> JsonValue:
    """Copy a schema without any `$schema`, and with `2.0` as `2`.

    jsonschema changes to its own validator wherever it meets `$schema`. That would drop our
    keywords, and is also why the meta-schemas do not take a Decimal for an integer. With `named`,
    the keys are the user's names and not keywords.
    """
    if isinstance(schema, list):
        return list(map(normalized, schema))
    if not isinstance(schema, dict):
        return int(schema) if type_of(schema) == "integer" else schema
    if named:
        return {name: normalized(part) for name, part in schema.items()}
    return {
        key: part if key in _HOLD_VALUES else normalized(part, named=key in _HOLD_NAMES)
        for key, part in schema.items()
        if key != "$schema"
    }


@cache
def _exact(draft: str) -> Any:
    base: Any = _DRAFTS[draft]
    known = base.VALIDATORS
    own = {name: keyword for name, keyword in _KEYWORDS.items() if name in known}
    own |= {name: keywords.following(known[name]) for name in _REFERENCES if name in known}
    types = base.TYPE_CHECKER.redefine("integer", lambda _, value: _is_integer(base, value))
    extend: Any = jsonschema.validators.extend
    return extend(base, own, type_checker=types)


def _is_integer(base: Any, value: JsonValue) -> bool:
    return base.TYPE_CHECKER.is_type(value, "number") and type_of(value) == "integer"
