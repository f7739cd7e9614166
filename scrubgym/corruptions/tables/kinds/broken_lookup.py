from scrubgym.core.streams import Stream
from scrubgym.corruptions.tables.base import Stage
from scrubgym.corruptions.tables.damage import Damage
from scrubgym.corruptions.tables.results import WrongResult, another_rows
from scrubgym.tables.columns import Column
from scrubgym.tables.table import Cell


class BrokenLookup(WrongResult):
    """A valid value that belongs to another row: the wrong currency for the country."""

    kind = "broken_lookup"
    witness = "the lookup, or the other rows of the group"
    stage = Stage.LOOKUPS
    breaks = ("lookup", "dependency")

    def wrong(self, damage: Damage, column: Column, row: int, rng: Stream) -> Cell:
        return another_rows(damage, column, rng)
