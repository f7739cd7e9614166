from decimal import Decimal

from scrubgym.core.streams import Stream
from scrubgym.corruptions.tables.base import ColumnCorruption, Mending, Stage
from scrubgym.corruptions.tables.damage import Damage
from scrubgym.corruptions.tables.losses import rescale
from scrubgym.corruptions.tables.view import View
from scrubgym.tables.columns import Column
from scrubgym.tables.rules import Rules
from scrubgym.tables.table import Indices
from scrubgym.tables.text import looks_blank


class FlippedSign(ColumnCorruption):
    """A number with the wrong sign, which puts it outside its range."""

    kind = "flipped_sign"
    witness = "the range"
    stage = Stage.MAGNITUDE
    topic = "outlier"
    operations = ("correct_values",)

    def fits(self, column: Column, rules: Rules) -> bool:
        low, high = column.bounds
        return column.is_number and (low >= 0 or high <= 0)

    def damage(self, damage: Damage, column: Column, rows: Indices, rng: Stream) -> int:
        flipped = {row: f"{-Decimal(value):f}" for row, value in damage.values(column, rows)}
        dirty = {r: v for r, v in flipped.items() if not (column.admits(v) or looks_blank(v))}
        if damage.rules.witness(column.name):
            return damage.destroy(self.mark(), column, dirty)
        return damage.write(self.mark(), column, dirty)

    def mend(self, view: View, column: Column) -> Mending:
        yield from rescale(view, column)
