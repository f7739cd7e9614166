"""Reads from a table's rules how its derived columns are worked out."""

from collections.abc import Collection

from scrubgym.events.schema import Master
from scrubgym.tables.rules.kinds.as_of import AsOf
from scrubgym.tables.rules.kinds.formula import Formula
from scrubgym.tables.rules.kinds.lookup import Lookup
from scrubgym.tables.rules.ruleset import Rules


def formula_of(name: str, rules: Rules, amounts: Collection[str]) -> Formula | None:
    """The formula that gives a column from amounts alone, if it has one."""
    rule = rules.derivation(name)
    return rule if isinstance(rule, Formula) and set(rule.inputs) <= set(amounts) else None


def master_of(name: str, rules: Rules) -> Master | None:
    """Where a column is looked up by one other, perhaps as of the event's time."""
    rule = rules.derivation(name)
    if not isinstance(rule, Lookup | AsOf) or rule.source is None:
        return None
    source, since = rule.source, rule.since if isinstance(rule, AsOf) else None
    of, key = ([names] if isinstance(names, str) else names for names in (rule.of, source.key))
    return Master(source.table, of[0], key[0], source.column, since) if len(of) == 1 else None
