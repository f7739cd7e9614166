"""A JSON Schema of any draft from 4 to 2020-12. Nothing that it refers to is ever fetched."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache, partial
from itertools import islice
from typing import Any, NamedTuple

from jsonschema.validators import validator_for
from referencing import Registry
from referencing.exceptions import Unresolvable
from referencing.jsonschema import specification_with

from scrubgym.core.regexes import ecma_regex
from scrubgym.documents.keywords import MAX_VIOLATIONS, TooCostlyError, Validation
from scrubgym.documents.plain import PlainValidator
from scrubgym.documents.shapes import ANYTHING, NOTHING, Clause, Shape
from scrubgym.documents.strict import parse
from scrubgym.documents.validators import draft_of, normalized
from scrubgym.documents.values import JsonValue, Path, place_of
from scrubgym.errors import UnreadableError

_MAX_MESSAGE_LENGTH = 160
_NOT_VALIDATED = ("default", "then", "else")


@dataclass(frozen=True)
class SchemaViolation:
    path: Path
    message: str

    def __str__(self) -> str:
        return f"{place_of(self.path)}: {self.message}"


class Schema:
    def __init__(self, text: bytes) -> None:
        self.text = text
        root = parse(text)
        if not isinstance(root, dict):
            raise UnreadableError("a schema is a JSON object")
        self._draft = draft_of(root)
        self._specification = specification_with(self._draft.META_SCHEMA["$schema"])
        self._root = normalized(root)
        self._validator = self._draft(self._root, registry=Registry())
        # Where a reference is dynamic, a value's errors depend on the way that led to it.
        self._is_static = b"$dynamicRef" not in text and b"$recursiveRef" not in text
        resource = self._specification.create_resource(self._root)
        self._resolver = Registry().resolver_with_root(resource)
        self._shapes: dict[int, Shape] = {}

    def violations(self, document: JsonValue) -> list[SchemaViolation]:
        validator = PlainValidator(self._validator, Validation(remembers=self._is_static))
        errors = islice(validator.iter_errors(document), MAX_VIOLATIONS)
        try:
            found = [SchemaViolation(tuple(e.absolute_path), _shortened(e.message)) for e in errors]
        except TooCostlyError as error:
            return [SchemaViolation((), str(error))]
        except RecursionError:
            return [
                SchemaViolation((), "the schema refers to itself too many times over to be checked")
            ]
        return sorted(found, key=str)

    @cached_property
    def shape(self) -> Shape:
        return self._shape_of(self._resolver, self._root)

    def check(self) -> None:
        """Raise UnreadableError for an invalid schema, an outside reference or a bad pattern."""
        try:
            self._check_part(self._resolver, self._root, set())
        except Unresolvable as error:
            raise UnreadableError(
                f"the $ref {error.ref!r} leads nowhere in this file. No other file or address "
                "is ever read, so copy what it names into `$defs`"
            ) from None

    def _check_part(self, resolver: Any, part: JsonValue, seen: set[int]) -> None:
        """Check a schema and its subschemas, and then any other part that they refer to."""
        if not isinstance(part, dict) or id(part) in seen:
            return
        meta_schema = self._draft.META_SCHEMA
        for error in validator_for(meta_schema)(meta_schema).iter_errors(part):
            violation = SchemaViolation(tuple(error.absolute_path), _shortened(error.message))
            raise UnreadableError(f"it is not a valid schema at {violation}")
        within = list(self._within(resolver, part))
        seen.update(id(schema) for _, schema in within)
        for scope, schema in within:
            for pattern in (schema.get("pattern", ""), *schema.get("patternProperties", ())):
                _check_pattern(pattern)
            for keyword in ("$ref", "$dynamicRef"):
                if keyword in schema:
                    target = scope.lookup(str(schema[keyword]))
                    self._check_part(target.resolver, target.contents, seen)

    def _within(self, resolver: Any, schema: JsonValue) -> Iterator[tuple[Any, JsonValue]]:
        yield resolver, schema
        for inner in self._specification.subresources_of(schema):
            if isinstance(inner, dict):
                yield from self._within(self._entered(resolver, inner), inner)

    def _entered(self, resolver: Any, schema: JsonValue) -> Any:
        return resolver.in_subresource(self._specification.create_resource(schema))

    def _shape_inside(self, resolver: Any, schema: JsonValue) -> Shape:
        scope = self._entered(resolver, schema) if isinstance(schema, dict) else resolver
        return self._shape_of(scope, schema)

    def _shape_of(self, resolver: Any, schema: JsonValue) -> Shape:
        if not isinstance(schema, dict):
            return ANYTHING if schema else NOTHING
        if id(schema) not in self._shapes:
            # While the shape is being built, a recursive reference to it adds no constraint.
            self._shapes[id(schema)] = ANYTHING
            self._shapes[id(schema)] = Shape.all_of(self._parts(resolver, schema))
        return self._shapes[id(schema)]

    def _parts(self, resolver: Any, schema: JsonValue) -> Iterator[Shape]:
        known, shape_of = self._draft.VALIDATORS, partial(self._shape_inside, resolver)
        if "$ref" in schema:
            target = resolver.lookup(schema["$ref"])
            yield self._shape_of(target.resolver, target.contents)
            # Before draft 2019-09, the keywords beside a `$ref` are ignored.
            if "unevaluatedItems" not in known:
                return
        keywords = {k: v for k, v in schema.items() if k in known or k in _NOT_VALIDATED}
        yield Shape((Clause(keywords, shape_of),))
        yield from map(shape_of, keywords.get("allOf", ()))
        for keyword in ("anyOf", "oneOf"):
            if keyword in keywords:
                yield Shape.any_of(map(shape_of, keywords[keyword]))
        if "if" in keywords:
            yield Shape.any_of(shape_of(keywords.get(side, True)) for side in ("then", "else"))


@lru_cache(maxsize=128)
def schema_of(text: bytes) -> Schema:
    return Schema(text)


class CheckedDocument(NamedTuple):
    document: JsonValue
    violations: Sequence[SchemaViolation]


def checked(schema: Schema, output: bytes) -> CheckedDocument:
    """Parse an output and validate it. Raises UnreadableError if it is not strict JSON."""
    document = parse(output)
    return CheckedDocument(document, schema.violations(document))


def _check_pattern(pattern: str) -> None:
    try:
        ecma_regex(pattern)
    except ValueError as error:
        raise UnreadableError(f"the pattern {pattern[:100]!r} is refused: {error}") from None


def _shortened(message: str) -> str:
    """Cut the middle out of a long message, since jsonschema starts it with the whole value."""
    message, half = re.sub(r"Decimal\('([^']*)'\)", r"\1", message), _MAX_MESSAGE_LENGTH // 2
    return message if len(message) <= _MAX_MESSAGE_LENGTH else f"{message[:half]}…{message[-half:]}"
