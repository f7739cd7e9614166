"""Makes a sample of a file's rows obey the rules that reach beyond one row."""

from dataclasses import replace

import numpy as np

from scrubgym.core.limits import MIN_ROWS
from scrubgym.errors import ScrubgymError
from scrubgym.tables.rules import Rules
from scrubgym.tables.table import Context, Table


def consistent_sample(rules: Rules, table: Table, context: Context) -> tuple[Rules, Table]:
    """Return the rules as they apply to a sample, and the rows of it in which they all hold.

    Leaving out a dirty row breaks the series that it was in, and the total of its parent.
    """
    while True:
        narrowed = tuple(rule.narrowed(table, rules[rule.column]) for rule in rules.relations)
        wide = [rule for rule in narrowed if rule.scope != "row"]
        kept = [rule.consistent_rows(table, rules[rule.column], context) for rule in wide]
        if all(rows.all() for rows in kept):
            return replace(rules, relations=narrowed), table
        table = Table.numbered(table.take(np.logical_and.reduce(kept)).columns)
        if len(table) < MIN_ROWS:
            rule = wide[int(np.argmin([rows.sum() for rows in kept]))]
            raise ScrubgymError(
                f"A sample of {rules.table!r} has only {len(table)} rows left, and a task needs "
                f"{MIN_ROWS}, because too many rows break this rule: {rule.describe()[:200]}."
            )
