"""Finds every kind of rule, and reads and writes rules as JSON."""

from collections.abc import Mapping
from functools import cache
from typing import Annotated, Any

from pydantic import PlainSerializer, PlainValidator, SerializationInfo, TypeAdapter

from scrubgym.core.entry_points import built_in, by_kind, plugged_in
from scrubgym.errors import ScrubgymError
from scrubgym.tables.rules.base import Rule
from scrubgym.tables.rules.conditional import Conditional

ENTRY_POINTS = "scrubgym.rules"


@cache
def rule_kinds() -> Mapping[str, type[Rule]]:
    """Return the built-in rules and those of other packages, by kind."""
    found = (*built_in("scrubgym.tables.rules.kinds", Rule), *plugged_in(ENTRY_POINTS, Rule))
    return by_kind(found, "rule")


@cache
def _adapter(kind: str) -> TypeAdapter[Rule]:
    if kind not in rule_kinds():
        raise ScrubgymError(
            f"This task has a rule of the kind {kind!r}, which nothing installed defines. "
            "Install the package that it was built with, or a later version of scrubgym."
        )
    return TypeAdapter(rule_kinds()[kind])


def _read(stored: Any) -> Rule:
    if isinstance(stored, Rule):
        return stored
    fields = dict(stored)
    when = fields.pop("when", None)
    rule = _adapter(fields.pop("rule", None)).validate_python(fields)
    return Conditional.around(rule, when) if when else rule


def _write(rule: Rule, info: SerializationInfo) -> dict[str, Any]:
    if isinstance(rule, Conditional):
        return {**_write(rule.then, info), "when": rule.when}
    fields = _adapter(rule.kind).dump_python(rule, mode="json", exclude_none=info.exclude_none)
    return {**fields, "rule": rule.kind}


StoredRule = Annotated[Rule, PlainValidator(_read), PlainSerializer(_write)]
"""A rule of any kind in a dataclass that is stored. Its JSON names the kind under `rule`."""
