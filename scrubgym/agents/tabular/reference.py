"""The reference solver: each corruption looks for its own faults, in the order of their stages."""

from collections.abc import Generator, Iterator
from contextlib import nullcontext, suppress
from functools import cache

from scrubgym.corruptions.tabular.base import Stage, TableCorruption, table_corruptions
from scrubgym.corruptions.tabular.view import View
from scrubgym.envs.tabular.workbench import Workbench
from scrubgym.errors import ActionError
from scrubgym.model.bundle import Task
from scrubgym.model.tables import discovery
from scrubgym.model.tables.actions import TableAction, act
from scrubgym.model.tables.relations import Lookup
from scrubgym.model.tables.task import TableTask
from scrubgym.model.tables.transforms import Scaling


def reference(task: Task) -> Generator[TableAction, object, None]:
    """It looks before each mend, so that a transcript shows the evidence for what follows."""
    opened = TableTask.opened(task)
    bench = Workbench(opened)
    view = View(opened)
    seen: list[TableAction] = []
    for action in mends(view):
        for look in (action,) if action.action_type == "inspect" else _evidence_for(action, view):
            if look not in seen:
                seen.append(look)
                yield look
        if action.action_type != "inspect":
            yield action
            # On real dirt a mend may be refused. It then changes nothing, as in the environment.
            with nullcontext() if task.certified else suppress(ActionError):
                bench.apply(action)
            view.table = bench.table

    for transform in opened.rules.transforms:
        if isinstance(transform, Scaling):
            yield act("standardize", transform.column, method=transform.method)
        else:
            yield act("handle_categories", transform.column, encoding=transform.method)
    yield act("submit")


@cache
def _in_mending_order() -> list[TableCorruption]:
    return sorted((kind() for kind in table_corruptions().values()), key=lambda kind: kind.stage)


def mends(view: View) -> Iterator[TableAction]:
    """The caller carries out each action, and updates `view.table` before it asks for the next."""
    for stage in Stage:
        if stage == Stage.LAYOUT:  # Sooner, a much repeated header would pass for a label.
            view.learn(discovery.with_column_rules(view.rules, view.table))
        if stage == Stage.MAGNITUDE:  # Lookups and formulas show once the values can be read.
            view.learn(discovery.with_relations(view.rules, view.table))
        for corruption in _in_mending_order():
            if corruption.stage == stage:
                yield from corruption.mend_all(view)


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
        if isinstance(rule, Lookup):
            yield act("inspect", name, view="values", by=rule.of)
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
