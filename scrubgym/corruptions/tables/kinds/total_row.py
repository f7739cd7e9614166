from decimal import Decimal
from functools import reduce

import numpy as np

from scrubgym.core.streams import Stream
from scrubgym.corruptions.tables.base import Mending, RowCorruption, Stage
from scrubgym.corruptions.tables.damage import Damage
from scrubgym.corruptions.tables.view import View, drop_rows
from scrubgym.tables import numbers
from scrubgym.tables.columns import Column
from scrubgym.tables.rules import Rules
from scrubgym.tables.table import Cell, is_null

_WORDS = ("Total", "TOTAL", "Subtotal")


class TotalRow(RowCorruption):
    """A report's subtotal left among the records."""

    kind = "total_row"
    witness = "the word in its first text column, and the gaps where a record has values"
    stage = Stage.STRAY_ROWS
    topic = "structure"
    operations = ("correct_values",)
    share = 0.3

    def fits(self, rules: Rules) -> bool:
        rest = _unsummed(rules)[1:]
        return any(c.is_number for c in rules.columns) and not all(c.nullable for c in rest)

    def add(self, damage: Damage, row: int, rng: Stream) -> None:
        cells: dict[str, Cell] = dict.fromkeys(damage.clean.columns)
        cells[_unsummed(damage.rules)[0].name] = rng.choice(_WORDS)
        summed = slice(max(0, row - rng.randint(10, 40)), row + 1)
        for column in damage.rules.columns:
            if column.is_number:
                values = map(Decimal, filter(None, damage.clean[column.name][summed]))
                total = reduce(numbers.EXACT.add, values, Decimal(0))
                cells[column.name] = numbers.write(total, column.places)
        damage.add_row(self.mark(), list(cells.values()))

    def mend_all(self, view: View) -> Mending:
        if self.fits(view.rules):
            first, *rest = (view.table[column.name] for column in _unsummed(view.rules))
            worded = np.logical_or.reduce([first == word for word in _WORDS])
            yield from drop_rows(view.rows(np.logical_and.reduce([worded, *map(is_null, rest)])))


def _unsummed(rules: Rules) -> list[Column]:
    return [column for column in rules.columns if not column.is_number]
