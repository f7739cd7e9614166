"""A proposed repair of one cell."""

from collections.abc import Mapping
from dataclasses import dataclass

from scrubgym.tables.table import Table


@dataclass(frozen=True)
class Proposal:
    value: str
    evidence: str
    """What in the table shows this value, as a sentence for the log."""


Proposals = Mapping[tuple[str, int], Proposal]
"""Proposals by the column's name and the row's position."""


def applied(table: Table, proposals: Proposals) -> Table:
    changed = {name: table[name].copy() for name in {name for name, _ in proposals}}
    for (name, row), proposal in proposals.items():
        changed[name][row] = proposal.value
    return table.with_cells(changed)
