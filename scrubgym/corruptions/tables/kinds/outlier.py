import numpy as np

from scrubgym.core.streams import Stream
from scrubgym.corruptions.tables.base import ColumnCorruption, Mending, Stage
from scrubgym.corruptions.tables.damage import Changes, Damage, can_lose
from scrubgym.corruptions.tables.losses import has_range, may_be_restored, outside, rescale
from scrubgym.corruptions.tables.view import View
from scrubgym.tables import numbers
from scrubgym.tables.actions import act
from scrubgym.tables.columns import Column
from scrubgym.tables.rules import Rules
from scrubgym.tables.table import Indices


class Outlier(ColumnCorruption):
    """A number far outside the range, with the same decimals as the one it replaced."""

    kind = "outlier"
    witness = "the range shows it; then as for `blank`"
    stage = Stage.LOSS
    topic = "outlier"
    operations = ("remove_outliers",)
    routine = True

    def fits(self, column: Column, rules: Rules) -> bool:
        return has_range(column) and can_lose(column, rules)

    def damage(self, damage: Damage, column: Column, rows: Indices, rng: Stream) -> int:
        low, high = column.bounds
        wild = high + max(high - low, 1) * rng.numpy.uniform(0.3, 12, len(rows))
        decimals = numbers.decimals_in_each(damage.cells(column, rows))
        values = np.empty(len(rows), object)
        for places in np.flatnonzero(np.bincount(decimals)).tolist():
            alike = decimals == places
            wild[alike] = wild[alike].round(places) + 0.0  # Adding zero turns -0.0 into 0.0.
            values[alike] = numbers.fixed_point(wild[alike], places)
        # An outlier that a power of ten brings into range would look like a unit error.
        clear = ~may_be_restored(wild, column)
        return damage.destroy(self.mark(), column, Changes(rows, values).where(clear))

    def mend(self, view: View, column: Column) -> Mending:
        if view.rules.witness(column.name):
            yield from rescale(view, column)
        elif outside(view, column):
            action = {"empty": "blank", "drop": "drop"}.get(column.if_lost or "", "fill")
            yield act("remove_outliers", column.name, method="range", action=action)
