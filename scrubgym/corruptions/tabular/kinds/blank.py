import numpy as np

from scrubgym.corruptions.tabular.base import ColumnCorruption, Mending, Stage
from scrubgym.corruptions.tabular.damage import Changes, Damage, can_lose
from scrubgym.corruptions.tabular.losses import refill
from scrubgym.corruptions.tabular.view import View
from scrubgym.model.streams import Stream
from scrubgym.model.tables.columns import Column
from scrubgym.model.tables.rules import Rules
from scrubgym.model.tables.table import Indices


class Blank(ColumnCorruption):
    """A value is gone and its cell is empty."""

    kind = "blank"
    witness = "a formula or a lookup, or else the column's `if_lost` policy"
    stage = Stage.LOSS
    topic = "missing"
    operations = ("fix_missing_values",)
    routine = True

    def fits(self, column: Column, rules: Rules) -> bool:
        return can_lose(column, rules) and not column.nullable

    def damage(self, damage: Damage, column: Column, rows: Indices, rng: Stream) -> int:
        return damage.destroy(self.mark(), column, Changes(rows, np.full(len(rows), None)))

    def mend(self, view: View, column: Column) -> Mending:
        yield from refill(view, column, [None])
