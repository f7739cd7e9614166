from scrubgym.core.streams import Stream
from scrubgym.corruptions.tables.damage import Damage
from scrubgym.corruptions.tables.results import DriftedResult, another_rows
from scrubgym.tables.columns import Column
from scrubgym.tables.table import Cell


class BrokenFormula(DriftedResult):
    """A plausible result that its inputs do not give, such as a total that was never updated."""

    kind = "broken_formula"
    witness = "the formula"
    breaks = ("formula",)

    def wrong(self, damage: Damage, column: Column, row: int, rng: Stream) -> Cell:
        # A year or an hour that had drifted would be impossible, and so easy to spot.
        if column.type == "int":
            return another_rows(damage, column, rng)
        return super().wrong(damage, column, row, rng)
