import numpy as np

from scrubgym.core.streams import Stream
from scrubgym.corruptions.tables.base import Candidates, ColumnCorruption, Mending, Stage
from scrubgym.corruptions.tables.crossings import wrong_inputs
from scrubgym.corruptions.tables.damage import Changes, Damage
from scrubgym.corruptions.tables.view import View, in_batches
from scrubgym.tables.actions import MAX_CELLS, act
from scrubgym.tables.columns import Column
from scrubgym.tables.rules import Rules
from scrubgym.tables.table import Indices

_MAX_FAULTS = 3 * MAX_CELLS
"""Each is repaired on its own, and an action can set only a few cells."""
_MAX_TRIES = 4
"""Where rules cannot tell their inputs apart, no row will do, so the search gives up early."""


class WrongInput(ColumnCorruption):
    """A valid but wrong input, whose results are still right: the quantity, and not the total."""

    kind = "wrong_input"
    witness = "two rules that it breaks, or the balances on both sides of an amount"
    stage = Stage.LOSS
    topic = "consistency"
    operations = ("correct_values",)

    def fits(self, column: Column, rules: Rules) -> bool:
        name = column.name
        blamed = any(name in rule.inputs and rule.blames(name) for rule in rules.witnessing)
        return name in rules.crossings or (blamed and not rules.about(name) and not column.unique)

    def inject(
        self, damage: Damage, at: str | None, rows: Candidates, count: int, rng: Stream
    ) -> int:
        done, count = 0, min(count, _MAX_FAULTS)
        for _ in range(_MAX_TRIES):
            done += self.damage(damage, damage.rules[str(at)], rows.take(count - done), rng)
        return done

    def damage(self, damage: Damage, column: Column, rows: Indices, rng: Stream) -> int:
        if not len(rows := rows[damage.witnesses.isolated(column.name, rows)]):
            return 0
        clean = damage.clean[column.name]
        changes = Changes(rows, rng.numpy.choice(clean[clean.astype(np.bool_)], len(rows)))
        trial = damage.witnesses.trial(column.name, changes.rows, changes.values)
        found = wrong_inputs(column, damage.rules, trial, damage.context)
        shown = [found.get(row) == column.canonical(clean[row]) for row in rows.tolist()]
        return damage.write(self.mark(), column, changes.where(shown))

    def mend_all(self, view: View) -> Mending:
        """The broken rules are other columns', so this one is not among the suspects."""
        for column in view.rules.columns:
            readers = [rule.column for rule in view.rules.relations if column.name in rule.inputs]
            if self.fits(column, view.rules) and any(
                view.is_suspect(view.rules[n]) for n in readers
            ):
                yield from self.mend(view, column)

    def mend(self, view: View, column: Column) -> Mending:
        found = wrong_inputs(column, view.rules, view.table, view.context)
        cells = [{"_row": int(view.table.ids[row]), "value": value} for row, value in found.items()]
        for batch in in_batches(cells, MAX_CELLS):
            rows = [cell["_row"] for cell in batch[:5]]
            yield act("inspect", view="rows", rows=rows, columns=view.rules.linked(column.name))
            yield act("correct_values", column.name, cells=batch)
