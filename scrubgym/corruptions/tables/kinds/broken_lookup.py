from scrubgym.core.streams import Stream
from scrubgym.corruptions.tables.base import ColumnCorruption, Mending, Stage
from scrubgym.corruptions.tables.damage import Damage
from scrubgym.corruptions.tables.losses import rederive
from scrubgym.corruptions.tables.view import View
from scrubgym.tables.columns import Column
from scrubgym.tables.rules import Rules
from scrubgym.tables.table import Indices


class BrokenLookup(ColumnCorruption):
    """A valid value that belongs to another row: the wrong currency for the country."""

    kind = "broken_lookup"
    witness = "the lookup"
    stage = Stage.LOOKUPS
    topic = "consistency"
    operations = ("correct_values",)

    def fits(self, column: Column, rules: Rules) -> bool:
        return any(rule.kind == "lookup" for rule in rules.about(column.name))

    def damage(self, damage: Damage, column: Column, rows: Indices, rng: Stream) -> int:
        others = rng.numpy.choice(damage.clean[column.name], len(rows)).tolist()
        dirty = {
            row: other
            for (row, value), other in zip(damage.values(column, rows), others, strict=True)
            if other and column.canonical(other) != column.canonical(value)
        }
        return damage.destroy(self.mark(), column, dirty)

    def mend(self, view: View, column: Column) -> Mending:
        yield from rederive(view, column)
