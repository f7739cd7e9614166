import numpy as np

from scrubgym.core.streams import Stream
from scrubgym.corruptions.tables.base import Mending, RowCorruption, Stage
from scrubgym.corruptions.tables.damage import Damage
from scrubgym.corruptions.tables.view import View, drop_rows
from scrubgym.tables.rules import Rules


class HeaderRow(RowCorruption):
    """The header again among the rows, as where exports were pasted together."""

    kind = "header_row"
    witness = "each of its cells is its column's name"
    stage = Stage.STRAY_ROWS
    topic = "structure"
    operations = ("correct_values",)
    share = 0.3

    def fits(self, rules: Rules) -> bool:
        return not all(column.admits(column.name) for column in rules.columns)

    def add(self, damage: Damage, row: int, rng: Stream) -> None:
        damage.add_row(self.mark(), list(damage.clean.columns))

    def mend_all(self, view: View) -> Mending:
        own_name = [cells == name for name, cells in view.table.columns.items()]
        yield from drop_rows(view.rows(np.logical_and.reduce(own_name)))
