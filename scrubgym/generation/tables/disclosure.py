"""Chooses the rules that a brief states. A rule is omitted only if the seed clearly shows it."""

from collections import Counter
from collections.abc import Collection
from dataclasses import dataclass, replace

from scrubgym.tables import discovery
from scrubgym.tables.columns import Column
from scrubgym.tables.rules import Aspect, Rules
from scrubgym.tables.table import Cells, Table, is_null


@dataclass(frozen=True)
class Disclosure:
    stated: Rules
    knowable: Rules
    """The stated rules, and those that can be inferred from the data."""


def disclose(
    rules: Rules, seed: Table, aspects: Collection[Aspect], keep_labels_of: Collection[str] = ()
) -> Disclosure:
    """Leave these aspects unstated, except any for which the seed would suggest a false rule."""
    aspects = tuple(aspects)
    columns = tuple(
        column if column.name in keep_labels_of else _bare(column, seed[column.name], aspects)
        for column in rules.columns
    )
    relations = tuple(
        rule
        for rule in rules.relations
        # A lookup can be found in the data only if it gives labels.
        if rule.aspect not in aspects or (rule.keyed_by and not rules[rule.column].values)
    )
    stated = replace(rules, columns=columns, relations=relations, unstated=aspects)
    knowable = discovery.with_relations(discovery.with_column_rules(stated, seed), seed)

    misleading = {
        "patterns" if found.pattern else "case"
        for found in knowable.columns
        if found != stated[found.name] and not _all_obey(found, seed[found.name])
    }
    shown, true = ({(r.aspect, r.signature) for r in of.derivations} for of in (knowable, rules))
    misleading |= {aspect for aspect, _ in shown ^ true if aspect}
    if misleading.isdisjoint(aspects):
        return Disclosure(stated, knowable)
    return disclose(rules, seed, [a for a in aspects if a not in misleading], keep_labels_of)


def _bare(column: Column, cells: Cells, aspects: Collection[Aspect]) -> Column:
    if "labels" in aspects and column.values:
        bare = replace(column, values=None)
        rarest = min(Counter(filter(None, cells.tolist())).values(), default=0)
        return (
            bare
            if rarest >= 1.5 * discovery.quorum(len(cells)) and _all_obey(bare, cells)
            else column
        )
    if "dates" in aspects and column.is_date:
        return replace(column, min=None, max=None)
    if column.pattern:
        shown = "patterns" in aspects and column.shape and discovery.pattern_in(cells)
        return replace(column, pattern=None) if shown else column
    if "case" in aspects and column.case and column.case == discovery.case_in(cells):
        return replace(column, case=None)
    return column


def _all_obey(column: Column, cells: Cells) -> bool:
    return bool((column.admitted(cells) | is_null(cells)).all())
