import numpy as np

from scrubgym.core.streams import Stream
from scrubgym.corruptions.tables.base import ColumnCorruption, Mending, Stage
from scrubgym.corruptions.tables.damage import Damage
from scrubgym.corruptions.tables.view import View, correct_rows
from scrubgym.tables.columns import Column
from scrubgym.tables.rules import Rule, Rules
from scrubgym.tables.table import Indices


class OutOfOrder(ColumnCorruption):
    """Two neighbouring values of an ordered series, each in the other's row."""

    kind = "out_of_order"
    witness = "the order, which exchanging them restores"
    stage = Stage.LOSS
    topic = "consistency"
    operations = ("correct_values",)
    share = 0.5

    def fits(self, column: Column, rules: Rules) -> bool:
        return bool(_orders(column, rules)) and column.name not in rules.key

    def damage(self, damage: Damage, column: Column, rows: Indices, rng: Stream) -> int:
        near = _orders(column, damage.rules)[0].neighbourhood(damage.clean)
        assert near is not None
        by_position = np.argsort(near.positions)
        places = np.searchsorted(near.positions[by_position], near.positions[rows] + 1)
        following = by_position[places.clip(max=len(by_position) - 1)]
        adjacent = near.positions[following] == near.positions[rows] + 1
        pairs = zip(rows[adjacent].tolist(), following[adjacent].tolist(), strict=True)
        return sum(damage.exchange(self.mark(), column, *pair) for pair in pairs)

    def mend(self, view: View, column: Column) -> Mending:
        for rule in _orders(column, view.rules):
            rows = view.rows(rule.blamed(view.table, column, view.context))
            yield from correct_rows(column, rows, **rule.repair(column.name))


def _orders(column: Column, rules: Rules) -> list[Rule]:
    return [rule for rule in rules.about(column.name) if rule.kind == "ordered"]
