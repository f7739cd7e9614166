import numpy as np

from scrubgym.core.streams import Stream
from scrubgym.corruptions.tables.base import ColumnCorruption, Mending, Stage
from scrubgym.corruptions.tables.damage import Changes, Damage, can_lose
from scrubgym.corruptions.tables.losses import refill
from scrubgym.corruptions.tables.view import View
from scrubgym.tables.columns import Column
from scrubgym.tables.rules import Rules
from scrubgym.tables.table import Indices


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
