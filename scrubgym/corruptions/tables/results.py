"""The base classes of corruptions that leave a rule's result valid by itself, but wrong."""

from abc import abstractmethod
from decimal import Decimal
from typing import ClassVar

from scrubgym.core.streams import Stream
from scrubgym.corruptions.tables.base import ColumnCorruption, Mending, Stage
from scrubgym.corruptions.tables.damage import Damage
from scrubgym.corruptions.tables.losses import rederive
from scrubgym.corruptions.tables.view import View
from scrubgym.tables import numbers
from scrubgym.tables.columns import Column
from scrubgym.tables.rules import Rules
from scrubgym.tables.table import Cell, Indices


class WrongResult(ColumnCorruption):
    """Replaces a value that a rule gives with another that its column allows."""

    stage = Stage.FORMULAS
    topic = "consistency"
    operations = ("correct_values",)

    breaks: ClassVar[tuple[str, ...]]
    """The kinds of rule whose results it corrupts."""

    @abstractmethod
    def wrong(self, damage: Damage, column: Column, row: int, rng: Stream) -> Cell:
        """Return a plausible value for a cell. One that is right or invalid is not used."""

    def fits(self, column: Column, rules: Rules) -> bool:
        # A wrong key could equal another row's, and then pass for a duplicate.
        identifies = column.unique or column.name in rules.key
        return not identifies and any(r.kind in self.breaks for r in rules.about(column.name))

    def damage(self, damage: Damage, column: Column, rows: Indices, rng: Stream) -> int:
        dirty = {}
        for row, value in damage.values(column, rows):
            wrong = self.wrong(damage, column, row, rng)
            if column.admits(wrong) and column.canonical(wrong) != column.canonical(value):
                dirty[row] = wrong
        return damage.destroy(self.mark(), column, dirty)

    def mend(self, view: View, column: Column) -> Mending:
        yield from rederive(view, column)


class DriftedResult(WrongResult):
    """Moves a number by 5 to 40 per cent, and by more than rounding could explain."""

    def wrong(self, damage: Damage, column: Column, row: int, rng: Stream) -> Cell:
        value = damage.clean[column.name][row]
        drift = 1 + rng.choice((-1, 1)) * rng.uniform(0.05, 0.4)
        drifted = numbers.write(Decimal(float(value) * drift), numbers.decimals_in(value))
        return drifted if abs(float(drifted) - float(value)) > 1.5 * 10**-column.places else None


def another_rows(damage: Damage, column: Column, rng: Stream) -> Cell:
    """Return the clean value of a random row."""
    value: Cell = damage.clean[column.name][rng.randrange(len(damage.clean))]
    return value
