from typing import Self

import numpy as np

from scrubgym.core.streams import Stream
from scrubgym.corruptions.tables.base import ColumnCorruption, Mending, Stage
from scrubgym.corruptions.tables.damage import Damage
from scrubgym.corruptions.tables.view import View, correct_rows
from scrubgym.tables.actions import act
from scrubgym.tables.columns import Column
from scrubgym.tables.rules import Rules
from scrubgym.tables.table import Cell, Indices


class SwappedColumns(ColumnCorruption):
    """Two values of one row, each in the other's column."""

    kind = "swapped_columns"
    witness = "each value breaks the rules where it stands, and obeys those of the other column"
    stage = Stage.LAYOUT
    topic = "structure"
    operations = ("correct_values",)
    share = 0.5

    partner: str | None = None

    def fits(self, column: Column, rules: Rules) -> bool:
        return bool(self._partners(column, rules))

    def settled(self, column: Column, rules: Rules, rng: Stream) -> Self:
        return self.model_copy(update={"partner": rng.choice(self._partners(column, rules)).name})

    def damage(self, damage: Damage, column: Column, rows: Indices, rng: Stream) -> int:
        other, done = damage.rules[str(self.partner)], 0
        for row, value in damage.values(column, rows):
            theirs = damage.clean[other.name][row]
            if _swapped(column, theirs, other, value):
                done += damage.write_together(
                    self.mark(), row, {column.name: theirs, other.name: value}
                )
        return done

    def mend(self, view: View, column: Column) -> Mending:
        for other in self._partners(column, view.rules):
            if not any(map(other.admits, view.suspects(column))):
                continue
            pairs = view.table.tuples([column.name, other.name])
            rows = view.rows(
                np.array([_swapped(column, ours, other, theirs) for ours, theirs in pairs])
            )
            if rows:
                yield act("inspect", view="rows", rows=rows[:5], columns=[column.name, other.name])
            yield from correct_rows(column, rows, swap_with=other.name)

    def _partners(self, column: Column, rules: Rules) -> list[Column]:
        return [
            other
            for other in rules.columns
            if self.partner in (None, other.name)
            and not (column.is_free_text or other.is_free_text)
            and not (column.is_number and other.is_number)
            and not (column.type == other.type and column.type in ("bool", "date", "datetime"))
            and other is not column
        ]


def _swapped(column: Column, ours: Cell, other: Column, theirs: Cell) -> bool:
    out_of_place = not (column.admits(ours) or other.admits(theirs))
    return out_of_place and column.admits(theirs) and other.admits(ours)
