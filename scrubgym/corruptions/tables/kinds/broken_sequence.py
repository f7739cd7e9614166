from scrubgym.core.streams import Stream
from scrubgym.corruptions.tables.damage import Damage
from scrubgym.corruptions.tables.results import WrongResult, another_rows
from scrubgym.tables.columns import Column
from scrubgym.tables.table import Cell


class BrokenSequence(WrongResult):
    """A number or a date from elsewhere in a series that should have no gaps: 4, 5, 17, 7."""

    kind = "broken_sequence"
    witness = "the values before and after it"
    breaks = ("gapless",)

    def wrong(self, damage: Damage, column: Column, row: int, rng: Stream) -> Cell:
        return another_rows(damage, column, rng)
