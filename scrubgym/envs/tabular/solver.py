"""The reference solver, in which each corruption repairs its own faults, stage by stage."""

from collections.abc import Generator, Iterator
from contextlib import nullcontext, suppress

from scrubgym.core.bundle import Task
from scrubgym.corruptions.tables.repairing import repair_actions
from scrubgym.corruptions.tables.view import View
from scrubgym.envs.tabular.worked import worked_code
from scrubgym.errors import ActionError
from scrubgym.tables.actions import TableAction, act
from scrubgym.tables.editor import TableEditor
from scrubgym.tables.task import TableTask
from scrubgym.tables.transforms import Scaling

__all__ = ["OPEN_LOOP", "reference", "worked_code"]

OPEN_LOOP = True


def reference(task: Task) -> Generator[TableAction, object, None]:
    """Yield the repairs, each after an inspection, so that a transcript shows the evidence."""
    opened = TableTask.opened(task)
    editor = TableEditor(opened)
    view = View(opened)
    seen: list[TableAction] = []
    for action in repair_actions(view):
        for look in (action,) if action.action_type == "inspect" else _evidence_for(action, view):
            if look not in seen:
                seen.append(look)
                yield look
        if action.action_type != "inspect":
            yield action
            # A repair of real errors may be refused. It then changes nothing, as in the
            # environment.
            with nullcontext() if task.certified else suppress(ActionError):
                editor.apply(action)
            view.table = editor.table

    for transform in opened.rules.transforms:
        if isinstance(transform, Scaling):
            yield act("standardize", transform.column, method=transform.method)
        else:
            yield act("handle_categories", transform.column, encoding=transform.method)
    yield act("submit")


def _evidence_for(action: TableAction, view: View) -> Iterator[TableAction]:
    params, name = action.params or {}, action.column
    if name is None:
        yield act("inspect", view="problems")
        if rows := params.get("drop_rows"):
            yield act("inspect", view="rows", rows=rows[:5])
        return

    column, stated = view.rules[name], view.stated[name]
    rule = view.rules.witness(name) if {"lookup", "formula"} & params.keys() else None
    if rule and rule not in view.stated.relations:
        if rule.keyed_by:
            yield act("inspect", name, view="values", by=rule.keyed_by[0])
        else:
            yield act("inspect", view="rows", columns=[*rule.inputs, rule.column])
        if "rows" not in params:
            return
    if column.values != stated.values and "rows" not in params:
        yield act("inspect", name, view="values")
    elif column != stated and "rows" not in params:
        yield act("inspect", name, view="shapes")
    else:
        yield act("inspect", name, view="problems")
