"""A lazy policy for normalization, which counts spellings and reads none of them."""

from collections import Counter
from dataclasses import replace
from operator import eq

from scrubgym.core.bundle import Task
from scrubgym.envs.sqlite.goals.normalization import Normalization, Parent
from scrubgym.envs.sqlite.storage.reading import table_task
from scrubgym.envs.sqlite.storage.writing import write_database
from scrubgym.envs.sqlite.task import INPUT, goal_in
from scrubgym.tables.table import Table, cells_of

FREQUENT = 4


def frequent_tuples(task: Task) -> bytes:
    """Keeps the parents that occur four times or more, and links each record to the nearest."""
    goal, given = goal_in(task.rules), task.files[INPUT]
    if not isinstance(goal, Normalization):
        return given
    flat = table_task(given, goal.rules).input
    for parent in goal.parents:
        flat = _with_frequent_tuples(flat, parent)
    # Two of the tuples may share the column that should be unique.
    return write_database(
        [
            (replace(rules, columns=tuple(replace(c, unique=False) for c in rules.columns)), table)
            for rules, table in goal.split(flat)
        ]
    )


def _with_frequent_tuples(flat: Table, parent: Parent) -> Table:
    """Replace each tuple by the frequent one with most values in common, or the commonest such."""
    rows = flat.tuples(parent.columns)
    counts = Counter(rows)
    frequent = [row for row, count in counts.most_common() if count >= FREQUENT]
    nearest = {
        row: max(frequent, key=lambda other: sum(map(eq, row, other)), default=row)
        for row in counts
    }
    columns = zip(*map(nearest.__getitem__, rows), strict=True)
    return flat.with_cells(dict(zip(parent.columns, map(cells_of, columns), strict=True)))
