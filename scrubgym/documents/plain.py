"""Runs jsonschema's keywords on the plain parts of a schema, without its cost for each value.

jsonschema builds a validator and a resolver for every value that it visits, which takes longer than
checking the value. Only references and keywords that combine schemas need them.
"""

from collections.abc import Callable
from decimal import Decimal
from functools import cached_property
from typing import Any

from scrubgym.documents.keywords import Errors, Keyword, Validation
from scrubgym.documents.values import JsonValue, PathStep

_PLAIN = frozenset(
    [
        *("type", "const", "enum", "format", "pattern", "minLength", "maxLength"),
        *("minimum", "maximum", "exclusiveMinimum", "exclusiveMaximum", "multipleOf"),
        *("properties", "required", "additionalProperties", "minProperties", "maxProperties"),
        *("items", "minItems", "maxItems", "uniqueItems"),
    ]
)
_CHANGE_SCOPE = ("$id", "id")
_NUMBERS = (int, Decimal)
_TYPES = {
    *((dict, "object"), (list, "array"), (str, "string"), (bool, "boolean")),
    *((int, "integer"), (int, "number"), (Decimal, "number")),
}
_SURELY_HOLDS: dict[str, Callable[[JsonValue, JsonValue, JsonValue], bool]] = {
    "type": lambda value, name, _: type(name) is str and (type(value), name) in _TYPES,
    "enum": lambda value, allowed, _: type(value) is str and value in allowed,
    "minimum": lambda value, low, _: type(value) in _NUMBERS and value > low,
    "maximum": lambda value, high, _: type(value) in _NUMBERS and value < high,
    "required": lambda value, keys, _: type(value) is dict and value.keys() >= set(keys),
    "additionalProperties": lambda value, _, schema: (
        type(value) is dict and value.keys() <= schema.get("properties", {}).keys()
    ),
}
"""Quick tests of the commonest keywords. Where one is false, the keyword itself decides."""


class PlainValidator:
    """Stands in for one of jsonschema's validators, and hands it every part that is not plain."""

    def __init__(self, validator: Any, validation: Validation) -> None:
        self.format_checker, self._validator = validation, validator
        self._keywords: dict[str, Keyword] = validator.VALIDATORS
        self._not_plain = {*self._keywords, *_CHANGE_SCOPE} - _PLAIN

    @cached_property
    def _full(self) -> Any:
        return self._validator.evolve(format_checker=self.format_checker)

    def is_type(self, value: JsonValue, name: str) -> bool:
        return (type(value), name) in _TYPES or bool(self._validator.is_type(value, name))

    def iter_errors(self, document: JsonValue) -> Errors:
        if self._not_plain.isdisjoint(self._validator.schema):
            return self.descend(document, self._validator.schema)
        errors: Errors = self._full.iter_errors(document)
        return errors

    def descend(
        self,
        instance: JsonValue,
        schema: JsonValue,
        path: PathStep | None = None,
        schema_path: PathStep | None = None,
    ) -> Errors:
        """The keywords call this for each member or item, with these names for its arguments."""
        if not (isinstance(schema, dict) and self._not_plain.isdisjoint(schema)):
            yield from self._full.descend(instance, schema, path, schema_path)
            return
        for name, wanted in schema.items():
            if (holds := _SURELY_HOLDS.get(name)) and holds(instance, wanted, schema):
                continue
            if keyword := self._keywords.get(name):
                for error in keyword(self, wanted, instance, schema) or ():
                    if path is not None:
                        error.path.appendleft(path)
                    yield error
