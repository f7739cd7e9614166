from decimal import Decimal

from scrubgym.core.streams import Stream
from scrubgym.corruptions.tables.base import ColumnCorruption, Mending, Stage
from scrubgym.corruptions.tables.damage import Damage
from scrubgym.corruptions.tables.losses import rederive
from scrubgym.corruptions.tables.view import View
from scrubgym.tables import numbers
from scrubgym.tables.columns import Column
from scrubgym.tables.rules import Rules
from scrubgym.tables.table import Indices


class BrokenFormula(ColumnCorruption):
    """A plausible result that its inputs do not give, such as a total that was never updated."""

    kind = "broken_formula"
    witness = "the formula"
    stage = Stage.FORMULAS
    topic = "consistency"
    operations = ("correct_values",)

    def fits(self, column: Column, rules: Rules) -> bool:
        return any(rule.kind == "formula" for rule in rules.about(column.name))

    def damage(self, damage: Damage, column: Column, rows: Indices, rng: Stream) -> int:
        dirty = {}
        for row, value in damage.values(column, rows):
            drift = 1 + rng.choice((-1, 1)) * rng.uniform(0.05, 0.4)
            stale = numbers.write(Decimal(float(value) * drift), numbers.decimals_in(value))
            if column.admits(stale) and abs(float(stale) - float(value)) > 1.5 * 10**-column.places:
                dirty[row] = stale
        return damage.destroy(self.mark(), column, dirty)

    def mend(self, view: View, column: Column) -> Mending:
        yield from rederive(view, column)
