"""Runs jsonschema's keywords on the plain parts of a schema, without its cost for each value.

jsonschema builds a validator and a resolver for every value that it visits, which takes longer than
checking the value. Only references and keywords that combine schemas need them.
"""

from typing import Any

from scrubgym.documents.keywords import Errors, Keyword
from scrubgym.documents.values import JsonValue, PathStep

_PLAIN = frozenset(
    [
        *("type", "const", "enum", "format", "pattern", "minLength", "maxLength"),
        *("minimum", "maximum", "exclusiveMinimum", "exclusiveMaximum", "multipleOf"),
        *("properties", "required", "additionalProperties", "minProperties", "maxProperties"),
        *("items", "minItems", "maxItems", "uniqueItems"),
    ]
)
_CLASSES = {"object": dict, "array": list, "string": str}
_CHANGE_SCOPE = ("$id", "id")


class PlainValidator:
    """Stands in for one of jsonschema's validators, and hands it every part that is not plain."""

    def __init__(self, full: Any) -> None:
        self.format_checker = full.format_checker
        self._full = full
        self._keywords: dict[str, Keyword] = full.VALIDATORS
        self._not_plain = {*self._keywords, *_CHANGE_SCOPE} - _PLAIN

    def is_type(self, value: JsonValue, name: str) -> bool:
        kind = _CLASSES.get(name)
        return type(value) is kind if kind else bool(self._full.is_type(value, name))

    def iter_errors(self, document: JsonValue) -> Errors:
        if self._not_plain.isdisjoint(self._full.schema):
            return self.descend(document, self._full.schema)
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
            if name == "type" and isinstance(wanted, str) and self.is_type(instance, wanted):
                continue
            if keyword := self._keywords.get(name):
                for error in keyword(self, wanted, instance, schema) or ():
                    if path is not None:
                        error.path.appendleft(path)
                    yield error
