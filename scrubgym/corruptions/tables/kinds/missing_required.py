import numpy as np

from scrubgym.core.streams import Stream
from scrubgym.corruptions.tables.base import ColumnCorruption, Mending, Stage
from scrubgym.corruptions.tables.damage import Changes, Damage
from scrubgym.corruptions.tables.losses import recover, rederive
from scrubgym.corruptions.tables.view import View, in_batches
from scrubgym.tables.actions import act
from scrubgym.tables.columns import Column
from scrubgym.tables.rules import Rule, Rules
from scrubgym.tables.table import Indices


class MissingRequired(ColumnCorruption):
    """A value is gone from a column that may be empty, in a row where it may not."""

    kind = "missing_required"
    witness = "the condition shows it; then a formula or a lookup, or else the rule's `if_lost`"
    stage = Stage.FORMULAS
    topic = "missing"
    operations = ("fix_missing_values", "correct_values")

    def fits(self, column: Column, rules: Rules) -> bool:
        return bool(_requirements(column, rules))

    def damage(self, damage: Damage, column: Column, rows: Indices, rng: Stream) -> int:
        done = 0
        for rule in _requirements(column, damage.rules):
            blanks = Changes(rows, np.full(len(rows), None))
            trial = damage.clean.take(rows).with_cells({column.name: blanks.values})
            required = rule.broken(trial, column, damage.context)
            done += damage.destroy(self.mark(), column, blanks.where(required), rule.policy)
            rows = rows[~required]
        return done

    def mend(self, view: View, column: Column) -> Mending:
        yield from rederive(view, column)
        for rule in _requirements(column, view.rules):
            lost = view.rows(rule.broken(view.table, column, view.context))
            if view.rules.witness(column.name):
                yield from recover(view, column, lost)
                continue
            for batch in in_batches(lost):
                yield act("fix_missing_values", column.name, strategy=rule.policy, rows=batch)


def _requirements(column: Column, rules: Rules) -> list[Rule]:
    """Return the rules that require a value, if there is one right answer when it is gone."""
    required = [rule for rule in rules.about(column.name) if rule.kind == "required"]
    if rules.witness(column.name):
        return required
    # A stand-in for the value could break the column's other rules, or those that read it.
    others = [r for r in rules.relations if r.ties_cells and r.kind not in ("required", "empty")]
    is_read = any(column.name in rule.inputs for rule in rules.relations)
    is_free = not any(rule.column == column.name for rule in others)
    usable = {"drop": not rules.compares_rows, None: False}
    return [rule for rule in required if not is_read and usable.get(rule.policy, is_free)]
