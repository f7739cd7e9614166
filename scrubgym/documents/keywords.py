"""Keywords that replace jsonschema's, to be exact with decimals and quick on any output."""

import re
import time
from collections.abc import Callable, Iterable, Iterator
from itertools import islice
from typing import Any

from jsonschema import Draft202012Validator, FormatChecker, ValidationError
from referencing.jsonschema import lookup_recursive_ref

from scrubgym.core.regexes import ecma_regex
from scrubgym.documents.values import JsonValue, Path, canonical

MAX_VIOLATIONS = 1000
_MAX_STEPS = 100_000
_SECONDS_FOR_TIMED_PATTERNS = 1.0

Errors = Iterator[ValidationError]
Keyword = Callable[[Any, JsonValue, JsonValue, JsonValue], Iterable[ValidationError] | None]

# The formats are listed, so that no result depends on which optional packages are installed.
_FORMATS = FormatChecker(
    [
        *("date", "date-time", "hostname", "ipv4", "ipv6"),
        *("json-pointer", "uri", "uri-reference", "uri-template", "uuid"),
    ]
)
_FORMATS.checkers["time"] = Draft202012Validator.FORMAT_CHECKER.checkers["time"]

_ATOM, _LABEL = r"[\w!#$%&'*+/=?^`{|}~-]++", r"[^\W_]++(?:-++[^\W_]++)*+"
_MAILBOX = re.compile(
    rf'(?:{_ATOM}(?:\.{_ATOM})*+|"(?:[ !#-\[\]-~]|\\[ -~])*+")'
    rf"@(?:{_LABEL}(?:\.{_LABEL})*+|\[(?:(?P<ipv4>[0-9.]+)|IPv6:(?P<ipv6>[0-9A-Fa-f:.]+))\])"
)


@_FORMATS.checks("email")
def _is_email(value: object) -> bool:
    """Check a mailbox of RFC 5321, with letters of any script. jsonschema only looks for an @."""
    if not isinstance(value, str):
        return True
    if not (match := _MAILBOX.fullmatch(value)):
        return False
    return not match.lastgroup or _FORMATS.conforms(match[match.lastgroup], match.lastgroup)


class TooCostlyError(Exception):
    """A validation was stopped, since the schema makes too much work of this document."""


class Validation(FormatChecker):
    """The state of one document's validation.

    It is passed as the format checker, because that is the one object of ours that jsonschema
    hands on to the validators of subschemas.
    """

    def __init__(self, *, remembers: bool) -> None:
        self.checkers = _FORMATS.checkers
        self._remembers = remembers
        self._found: dict[tuple[int, int], list[tuple[str, Path]]] = {}
        self._steps, self._seconds = 0, 0.0

    def step(self) -> None:
        self._steps += 1
        if self._steps > _MAX_STEPS:
            raise TooCostlyError(f"the schema takes over {_MAX_STEPS:,} steps to check it")

    def matches(self, pattern: str, text: str) -> bool:
        if not (regex := ecma_regex(pattern)).timed:
            return bool(regex.search(text))
        start = time.thread_time()
        found = bool(regex.search(text))
        self._seconds += time.thread_time() - start
        if self._seconds > _SECONDS_FOR_TIMED_PATTERNS:
            raise TooCostlyError(f"the pattern {pattern[:60]!r} takes too long to check it")
        return found

    def once(self, schema: JsonValue, value: JsonValue, errors: Errors) -> Errors:
        """Return a value's errors, working them out only the first time that it meets a schema.

        Otherwise each level of a recursive `oneOf` would multiply the work.
        """
        key = id(schema), id(value)
        if key not in self._found or not self._remembers:
            self.step()
            first = islice(errors, MAX_VIOLATIONS)
            self._found[key] = list(dict.fromkeys([(e.message, tuple(e.path)) for e in first]))
        return (ValidationError(message, path=path) for message, path in self._found[key])


def following(original: Keyword) -> Keyword:
    """Wrap a keyword that refers to another schema."""

    def keyword(validator: Any, to: JsonValue, value: JsonValue, schema: JsonValue) -> Errors:
        errors = iter(original(validator, to, value, schema) or ())
        validation: Validation = validator.format_checker
        return validation.once(schema, value, errors)

    return keyword


def multiple_of(validator: Any, step: JsonValue, value: JsonValue, _: JsonValue) -> Errors:
    if validator.is_type(value, "number"):
        (a, b), (c, d) = value.as_integer_ratio(), step.as_integer_ratio()
        if a * d % (b * c):
            yield ValidationError(f"{value} is not a multiple of {step}")


def pattern(validator: Any, wanted: str, value: JsonValue, _: JsonValue) -> Errors:
    if isinstance(value, str) and not validator.format_checker.matches(wanted, value):
        yield ValidationError(f"{value!r} does not match {wanted!r}")


def unique_items(validator: Any, asked: bool, value: JsonValue, _: JsonValue) -> Errors:
    """Check `uniqueItems` by hashing, since jsonschema compares every pair of objects."""
    if asked and isinstance(value, list) and len(set(map(canonical, value))) < len(value):
        yield ValidationError("two items are the same")


def pattern_properties(validator: Any, schemas: JsonValue, value: JsonValue, _: Any) -> Errors:
    for wanted, schema in schemas.items() if isinstance(value, dict) else ():
        for key, member in value.items():
            if validator.format_checker.matches(wanted, key):
                yield from validator.descend(member, schema, path=key)


def additional_properties(
    validator: Any, allowed: JsonValue, value: JsonValue, schema: JsonValue
) -> Errors:
    if isinstance(value, dict):
        named = _named_keys(validator, value, schema)
        yield from _other_members(validator, allowed, value, named, "Additional")


def unevaluated_properties(
    validator: Any, allowed: JsonValue, value: JsonValue, schema: JsonValue
) -> Errors:
    if isinstance(value, dict):
        others = {name: part for name, part in schema.items() if name != "unevaluatedProperties"}
        evaluated = _evaluated_keys(validator, value, others)
        yield from _other_members(validator, allowed, value, evaluated, "Unevaluated")


def _other_members(
    validator: Any, allowed: JsonValue, value: JsonValue, known: set[str], word: str
) -> Errors:
    others = sorted(value.keys() - known)
    if allowed is False and others:
        names = f"{', '.join(map(repr, others))} {'was' if len(others) == 1 else 'were'}"
        yield ValidationError(f"{word} properties are not allowed ({names} unexpected)")
    elif isinstance(allowed, dict):
        for key in others:
            yield from validator.descend(value[key], allowed, path=key)


def _named_keys(validator: Any, value: JsonValue, schema: JsonValue) -> set[str]:
    matches, patterns = validator.format_checker.matches, schema.get("patternProperties", ())
    named = schema.get("properties", ())
    return {key for key in value if key in named or any(matches(p, key) for p in patterns)}


def _evaluated_keys(validator: Any, value: JsonValue, schema: JsonValue) -> set[str]:
    """Return the keys that a schema describes, itself or through the subschemas that apply."""
    if not isinstance(schema, dict):
        return set()
    validator.format_checker.step()
    if "additionalProperties" in schema or "unevaluatedProperties" in schema:
        return set(value)

    def holds(part: JsonValue) -> bool:
        return next(validator.descend(value, part), None) is None

    parts = [*schema.get("allOf", ())]
    parts += filter(holds, [*schema.get("anyOf", ()), *schema.get("oneOf", ())])
    parts += [part for key, part in schema.get("dependentSchemas", {}).items() if key in value]
    if "if" in schema:
        parts += map(schema.get, ("if", "then") if holds(schema["if"]) else ("else",))
    keys = _named_keys(validator, value, schema)
    keys.update(*(_evaluated_keys(validator, value, part) for part in parts))

    resolver = validator._resolver  # jsonschema has no public way to follow a reference.
    targets = [resolver.lookup(schema[name]) for name in ("$ref", "$dynamicRef") if name in schema]
    if "$recursiveRef" in schema:
        targets.append(lookup_recursive_ref(resolver))
    for target in targets:
        there = validator.evolve(schema=target.contents, _resolver=target.resolver)
        keys |= _evaluated_keys(there, value, target.contents)
    return keys
