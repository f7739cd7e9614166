from datetime import timedelta

import numpy as np

from scrubgym.core.streams import Stream
from scrubgym.corruptions.tables.base import Stage
from scrubgym.corruptions.tables.damage import Damage
from scrubgym.corruptions.tables.results import WrongResult
from scrubgym.tables import dates
from scrubgym.tables.columns import Column
from scrubgym.tables.table import Cell, cells_of

_DAYS_BACK = (7, 30, 90, 365, 1000)


class StaleLookup(WrongResult):
    """A value that was right on an earlier date, such as last month's price."""

    kind = "stale_lookup"
    witness = "the lookup as of the row's date"
    stage = Stage.LOOKUPS
    breaks = ("as_of",)

    def wrong(self, damage: Damage, column: Column, row: int, rng: Stream) -> Cell:
        rule = next(rule for rule in damage.rules.about(column.name) if rule.kind in self.breaks)
        copies = damage.clean.take(np.full(len(_DAYS_BACK), row))
        for name in rule.inputs:
            if damage.rules[name].is_date and (moment := dates.read_plain(copies[name][0])):
                earlier = (dates.plain(moment - timedelta(days)) for days in _DAYS_BACK)
                copies = copies.with_cells({name: cells_of(earlier)})
        values = rule.solve(copies, column, damage.context).tolist()
        return next((v for v in values if v and v != damage.clean[column.name][row]), None)
