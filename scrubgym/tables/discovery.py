"""Finding rules in data where most rows obey them.

The reference solver uses this to find what a brief leaves unstated. A brief leaves a rule unstated
only if this finds that very rule in the seed.
"""

from collections import Counter
from collections.abc import Iterator
from dataclasses import replace
from functools import reduce
from itertools import combinations
from typing import Literal

import numpy as np

from scrubgym.tables import patterns
from scrubgym.tables.columns import Column
from scrubgym.tables.rules import Rule, Rules
from scrubgym.tables.rules.kinds.formula import ROUNDING, Formula
from scrubgym.tables.rules.kinds.lookup import Lookup
from scrubgym.tables.table import Cells, Table, floats

_MAJORITY = 0.6
"""The share of a column that must show its pattern or its letter case."""
_NEARLY_ALL = 0.8
"""The share of the readable rows in which a lookup or a formula must hold."""
_MAX_COLUMNS_FOR_TRIPLES = 8


def quorum(rows: int) -> int:
    """Return how often a value must occur before it counts as a label."""
    return max(4, rows // 60)


def with_column_rules(rules: Rules, table: Table) -> Rules:
    """Add to the rules the unstated label sets, patterns and letter cases found in the table."""

    def completed(column: Column) -> Column:
        cells = table[column.name]
        if column.type == "choice" and column.values is None and "labels" in rules.unstated:
            return replace(column, values=labels_in(cells) or None)
        if column.is_free_text and "patterns" in rules.unstated and (code := pattern_in(cells)):
            return replace(column, pattern=code)
        if column.is_free_text and not column.case and "case" in rules.unstated:
            return replace(column, case=case_in(cells))
        return column

    return replace(rules, columns=tuple(map(completed, rules.columns)))


def with_relations(rules: Rules, table: Table) -> Rules:
    """Add to the rules the unstated lookups and formulas found in the table."""
    found: list[Rule] = []
    if "lookups" in rules.unstated:
        found += lookups_in(rules, table)
    if "formulas" in rules.unstated:
        found += formulas_in(rules, table, _NEARLY_ALL, min_rows=len(table) // 2)
    results = {rule.column for rule in found}
    found.sort(key=lambda rule: len(results.intersection(rule.inputs)))
    return replace(rules, relations=(*rules.relations, *found))


def labels_in(cells: Cells) -> tuple[str, ...]:
    counts, least = Counter(filter(None, cells.tolist())), quorum(len(cells))
    return tuple(sorted(label for label, count in counts.items() if count >= least))


def pattern_in(cells: Cells, share: float = _MAJORITY) -> str | None:
    texts = list(filter(None, cells.tolist()))
    if not texts or sum(map(str.isascii, texts)) < share * len(texts):
        return None
    ((shape, count),) = Counter(patterns.shapes(texts)).most_common(1)
    return patterns.pattern_for(shape) if count >= share * len(texts) and "9" in shape else None


def case_in(cells: Cells, share: float = _MAJORITY) -> Literal["lower", "upper"] | None:
    texts = list(filter(None, cells.tolist()))
    if texts and sum(map(str.islower, texts)) >= share * len(texts):
        return "lower"
    if texts and sum(map(str.isupper, texts)) >= share * len(texts):
        return "upper"
    return None


def lookups_in(rules: Rules, table: Table) -> Iterator[Lookup]:
    """For each label column, yield a lookup from the label column that best predicts it, if any
    does.
    """
    labelled = [column for column in rules.columns if column.values]
    for column in labelled:
        if rules.derivation(column.name):
            continue
        related = rules.linked(column.name)
        sources = [source for source in labelled if source.name not in related]
        scored = [_lookup(table, source, column) for source in sources]
        support, lookup = max(scored, key=lambda pair: pair[0], default=(0, None))
        if lookup and support >= _NEARLY_ALL:
            yield lookup


def _lookup(table: Table, source: Column, column: Column) -> tuple[float, Lookup | None]:
    """Return the share of valid rows that the majority mapping explains, and that mapping."""
    valid = source.admitted(table[source.name]) & column.admitted(table[column.name])
    pairs = Counter(zip(table[source.name][valid], table[column.name][valid], strict=True))
    mapping: dict[str, str] = {}
    for (key, value), _ in pairs.most_common():
        mapping.setdefault(key, value)
    # A skewed column is easy to predict, so each of its labels must be some key's majority.
    if len(set(mapping.values())) < max(2, len(column.values or ())):
        return 0, None
    explained = sum(pairs[pair] for pair in mapping.items())
    lookup = Lookup(column.name, source.name, dict(sorted(mapping.items())), partial=True)
    return explained / pairs.total(), lookup


def formulas_in(rules: Rules, table: Table, share: float, min_rows: int) -> Iterator[Formula]:
    """For each number column, yield a sum or a product of other columns that equals it, if any."""
    values = {
        column.name: np.where(
            column.admitted(table[column.name]), floats(table[column.name]), np.nan
        )
        for column in rules.columns
        if column.is_number
    }
    sizes = (2, 3) if len(values) <= _MAX_COLUMNS_FOR_TRIPLES else (2,)
    results = [name for name in values if not rules.derivation(name)]
    operators: dict[Literal["+", "*"], np.ufunc] = {"+": np.add, "*": np.multiply}
    for operands in (group for size in sizes for group in combinations(values, size)):
        for operator, combine in operators.items():
            expected = reduce(combine, (values[name] for name in operands))
            for name in [name for name in results if name not in operands]:
                gap = np.abs(values[name] - expected) * 10.0 ** rules[name].places
                if np.count_nonzero(gap <= ROUNDING) < int(share * min_rows):
                    continue
                # Rows of zeros fit any formula, so they are no evidence.
                telling = ~np.isnan(gap) & ((values[name] != 0) | (expected != 0))
                if telling.sum() >= min_rows and (gap[telling] <= ROUNDING).mean() >= share:
                    results.remove(name)
                    yield Formula(name, operator, operands)
