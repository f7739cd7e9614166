"""An agent that runs every applicable operation on its defaults, to detect trivial tasks.

It has no step budget, which makes the check stricter.
"""

from collections.abc import Iterator
from contextlib import suppress

from scrubgym.core.bundle import Difficulty, Task
from scrubgym.errors import ActionError
from scrubgym.tables.actions import ActionType, act
from scrubgym.tables.columns import Column
from scrubgym.tables.editor import TableEditor
from scrubgym.tables.task import TableTask
from scrubgym.tables.transforms import Scaling

SWEEP_CAPS: dict[Difficulty, float] = {"medium": 0.5, "hard": 0.3}
"""The highest score that running every operation on its defaults may earn."""


def sweep(task: Task) -> bytes:
    editor = TableEditor(TableTask.opened(task))
    rules = editor.task.rules
    flagged = {breach.column for breach in editor.breaches()}
    editor.apply(act("remove_duplicates"))
    editor.apply(act("deduplicate"))
    # Derived columns come last, so that their inputs have already been repaired.
    for column in sorted(rules.columns, key=lambda c: rules.derivation(c.name) is not None):
        for operation in _fitting(column) if column.name in flagged else ():
            with suppress(ActionError):  # Real errors may leave no valid value to take a median of.
                editor.apply(act(operation, column.name))
    for transform in rules.transforms:
        if isinstance(transform, Scaling):
            editor.apply(act("standardize", transform.column))
        else:
            editor.apply(act("handle_categories", transform.column, encoding=transform.method))
    return editor.table.to_csv()


def _fitting(column: Column) -> Iterator[ActionType]:
    yield "trim_strings"
    yield "repair_text"
    if column.is_number or column.type == "bool":
        yield "correct_types"
    if column.is_date:
        yield "fill_dates"
    if column.type == "choice":
        yield "handle_categories"
    if column.is_number:
        yield "remove_outliers"
    yield "fix_missing_values"
    yield "correct_values"
