"""A corrupted table, and the answer that follows from its ledger."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from scrubgym.core.ledger import Ledger
from scrubgym.tables.rules import Rules
from scrubgym.tables.table import Indices, Table


@dataclass(frozen=True)
class Damaged:
    input: Table
    ledger: Ledger
    clean: Table
    ids: Indices
    """The `_row` of each of the seed's rows, in ascending order, and then of each added row."""
    stated: Rules

    @cached_property
    def answer(self) -> Table:
        """The clean table, with each column's `if_lost` policy applied to unrecoverable values."""
        columns = {name: cells.copy() for name, cells in self.clean.columns.items()}
        ids = self.ids[: len(self.clean)]
        kept = np.ones(len(ids), np.bool_)
        for entry in self.ledger.entries:
            if (name := entry.at) is None or (repair := entry.repair) == "restore":
                continue
            rows = np.searchsorted(ids, entry.places)
            if repair == "drop":
                kept[rows] = False
            elif repair == "empty":
                columns[name][rows] = None
            elif repair in ("median", "mean", "mode"):
                columns[name][rows] = self.stated[name].statistic(repair, self.input[name])
        return Table(columns, ids).take(kept)
