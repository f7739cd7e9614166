from decimal import Decimal
from typing import Annotated, Literal, Self

from pydantic import BeforeValidator

from scrubgym.core.streams import Stream
from scrubgym.corruptions.tables.base import ColumnCorruption, Mending, Stage
from scrubgym.corruptions.tables.damage import Damage
from scrubgym.corruptions.tables.losses import has_range, rescale, restoring_factors
from scrubgym.corruptions.tables.view import View
from scrubgym.tables import numbers
from scrubgym.tables.columns import Column
from scrubgym.tables.rules import Rules
from scrubgym.tables.table import Indices


class UnitScale(ColumnCorruption):
    """A number in the wrong unit, such as cents for dollars, which puts it outside its range."""

    kind = "unit_scale"
    witness = "a formula or a lookup, or a range so narrow that only one power of ten fits"
    stage = Stage.MAGNITUDE
    topic = "outlier"
    operations = ("correct_values",)

    factor: Annotated[Literal[10, 100, 1000], BeforeValidator(int)] | None = None

    def fits(self, column: Column, rules: Rules) -> bool:
        low, high = column.bounds
        return has_range(column) and (
            rules.witness(column.name) is not None or 0 < high <= 10 * low
        )

    def settled(self, column: Column, rules: Rules, rng: Stream) -> Self:
        drawn = 100 if column.type == "money" else rng.choice((10, 100, 1000))
        return self.model_copy(update={"factor": self.factor or drawn})

    def damage(self, damage: Damage, column: Column, rows: Indices, rng: Stream) -> int:
        scaled = {
            row: numbers.write(Decimal(value) * (self.factor or 1), numbers.decimals_in(value))
            for row, value in damage.values(column, rows)
        }
        dirty = {row: value for row, value in scaled.items() if not column.admits(value)}
        if damage.rules.witness(column.name):
            return damage.destroy(self.mark(), column, dirty)
        clear = {row: v for row, v in dirty.items() if len(restoring_factors(v, column)) == 1}
        return damage.write(self.mark(), column, clear)

    def mend(self, view: View, column: Column) -> Mending:
        yield from rescale(view, column)
