import re

from scrubgym.core.streams import Stream
from scrubgym.corruptions.tables.base import ColumnCorruption, Mending, Stage
from scrubgym.corruptions.tables.damage import Damage
from scrubgym.corruptions.tables.view import View, in_batches
from scrubgym.tables.actions import MAX_CELLS, act
from scrubgym.tables.columns import Column
from scrubgym.tables.rules import Rules
from scrubgym.tables.table import Indices, is_null

_SEPARATORS = ";|"


class SpiltValue(ColumnCorruption):
    """A value that ran into the cell on its left, and left its own empty: `Lyon;42`."""

    kind = "spilt_value"
    witness = "the cell on the left, whose two parts obey the rules of the two columns"
    stage = Stage.LAYOUT
    topic = "structure"
    operations = ("correct_values",)
    share = 0.5

    def fits(self, column: Column, rules: Rules) -> bool:
        return column is not rules.columns[0] and not (column.nullable or column.is_free_text)

    def damage(self, damage: Damage, column: Column, rows: Indices, rng: Stream) -> int:
        host, done = _left_of(column, damage.rules), 0
        for row, value in damage.values(column, rows):
            if (own := damage.clean[host.name][row]) is None:
                continue
            joined = f"{own}{rng.choice(_SEPARATORS)}{value}"
            if _parts(joined, host, column) == (own, value):
                done += damage.write_together(
                    self.mark(), row, {host.name: joined, column.name: None}
                )
        return done

    def mend(self, view: View, column: Column) -> Mending:
        host, empty = _left_of(column, view.rules), is_null(view.table[column.name])
        split = {
            row: parts
            for row, joined in zip(view.rows(empty), view.table[host.name][empty], strict=True)
            if (parts := _parts(joined or "", host, column))
        }
        for batch in in_batches(split, MAX_CELLS // 2):
            yield act("inspect", view="rows", rows=batch, columns=[host.name, column.name])
            cells = [
                {"_row": row, "column": name, "value": value}
                for row in batch
                for name, value in zip((host.name, column.name), split[row], strict=True)
            ]
            yield act("correct_values", column.name, cells=cells)


def _left_of(column: Column, rules: Rules) -> Column:
    return rules.columns[list(rules.by_name).index(column.name) - 1]


def _parts(joined: str, host: Column, column: Column) -> tuple[str, str] | None:
    match re.split(f"[{_SEPARATORS}]", joined):
        case [own, spilt] if host.admits(own) and column.admits(spilt):
            return own, spilt
    return None
