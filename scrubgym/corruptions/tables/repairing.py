"""Finds a table's faults from public data: each corruption looks for its own, stage by stage."""

from collections.abc import Iterator
from functools import cache

from scrubgym.corruptions.tables.base import Stage, TableCorruption, table_corruptions
from scrubgym.corruptions.tables.view import View
from scrubgym.tables import discovery
from scrubgym.tables.actions import TableAction


@cache
def _repaired_at(stage: Stage) -> list[TableCorruption]:
    return [kind() for kind in table_corruptions().values() if kind.stage == stage]


def repair_actions(view: View) -> Iterator[TableAction]:
    """Yield the actions that repair the table.

    The caller applies each action, and updates `view.table` before it asks for the next.
    """
    for stage in Stage:
        # Any earlier, a header that is repeated often would be inferred to be a label.
        if stage == Stage.LAYOUT:
            view.learn(discovery.with_column_rules(view.rules, view.table))
        # Lookups and formulas can be inferred only once the values parse.
        if stage == Stage.MAGNITUDE:
            view.learn(discovery.with_relations(view.rules, view.table))
        for corruption in _repaired_at(stage):
            yield from corruption.mend_all(view)
