from dataclasses import replace

import numpy as np

from scrubgym.core.streams import Stream
from scrubgym.corruptions.tables.base import ColumnCorruption, Mending, Stage
from scrubgym.corruptions.tables.damage import Changes, Damage, Mark
from scrubgym.corruptions.tables.losses import rederive
from scrubgym.corruptions.tables.view import View, in_batches
from scrubgym.tables.actions import act
from scrubgym.tables.columns import Column
from scrubgym.tables.rules import Rules
from scrubgym.tables.table import Context, Indices, Mask, Table, is_null


class StrayValue(ColumnCorruption):
    """A valid value in a cell that should be empty: an arrival time for a cancelled flight."""

    kind = "stray_value"
    witness = "the condition under which the column is empty"
    stage = Stage.FORMULAS
    topic = "consistency"
    operations = ("correct_values", "fix_missing_values")

    def mark(self) -> Mark:
        return replace(super().mark(), fills_gaps=True)

    def fits(self, column: Column, rules: Rules) -> bool:
        # A value there would switch on the rules that read the column, and those would mislead.
        is_read = any(column.name in rule.inputs for rule in rules.relations)
        return not is_read and any(rule.kind == "empty" for rule in rules.about(column.name))

    def damage(self, damage: Damage, column: Column, rows: Indices, rng: Stream) -> int:
        clean = damage.clean[column.name]
        if not len(values := clean[~is_null(clean)]):
            return 0
        changes = Changes(rows, rng.numpy.choice(values, len(rows)))
        trial = damage.clean.take(rows).with_cells({column.name: changes.values})
        shown = changes.where(_strays(column, damage.rules, trial, damage.context))
        return damage.write(self.mark(), column, shown, "empty")

    def mend(self, view: View, column: Column) -> Mending:
        yield from rederive(view, column)
        rows = view.rows(strays := _strays(column, view.rules, view.table, view.context))
        for batch in in_batches(zip(rows, view.table[column.name][strays], strict=True)):
            ids, values = zip(*batch, strict=True)
            yield act("correct_values", column.name, map=dict.fromkeys(values), rows=list(ids))


def _strays(column: Column, rules: Rules, table: Table, context: Context) -> Mask:
    emptying = [rule for rule in rules.about(column.name) if rule.kind == "empty"]
    strays: Mask = np.logical_or.reduce([rule.broken(table, column, context) for rule in emptying])
    return strays
