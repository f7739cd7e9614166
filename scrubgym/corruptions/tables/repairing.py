"""Finds a table's faults from public data: each corruption looks for its own, stage by stage."""

from collections.abc import Iterator
from functools import cache

from scrubgym.corruptions.tables.base import Stage, TableCorruption, table_corruptions
from scrubgym.corruptions.tables.view import View
from scrubgym.tables import discovery
from scrubgym.tables.actions import TableAction


@cache
def _in_repair_order() -> list[TableCorruption]:
    return sorted((kind() for kind in table_corruptions().values()), key=lambda kind: kind.stage)


def repair_actions(view: View) -> Iterator[TableAction]:
    """The caller carries out each action, and updates `view.table` before it asks for the next."""
    for stage in Stage:
        if stage == Stage.LAYOUT:  # Sooner, a much repeated header would pass for a label.
            view.learn(discovery.with_column_rules(view.rules, view.table))
        if stage == Stage.MAGNITUDE:  # Lookups and formulas show once the values can be read.
            view.learn(discovery.with_relations(view.rules, view.table))
        for corruption in _in_repair_order():
            if corruption.stage == stage:
                yield from corruption.mend_all(view)
