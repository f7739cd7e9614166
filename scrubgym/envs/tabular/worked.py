"""The reference solver's repairs as pandas, for worked episodes in code.

For each repair, a few ordinary ways to find and mend the cells are tried, and the first that does
exactly what the solver did is kept. If none does, the step states the right values themselves.
"""

import re
from collections.abc import Iterator
from contextlib import suppress
from itertools import product
from typing import Any

import numpy as np

from scrubgym.core.bundle import Task
from scrubgym.core.regexes import python_regex
from scrubgym.corruptions.tables.repairing import repair_actions
from scrubgym.corruptions.tables.view import View
from scrubgym.tables import dates
from scrubgym.tables.actions import TableAction
from scrubgym.tables.columns import Column
from scrubgym.tables.editor import Change, TableEditor
from scrubgym.tables.expressions import Expression
from scrubgym.tables.table import ROW, Table
from scrubgym.tables.task import TableTask
from scrubgym.tables.transforms import Scaling, Transform

_SHEET = """\
import pandas as pd

def read(path):
    return pd.read_csv(path, dtype=str, keep_default_na=False)

def load(path="output.csv"):
    return read(path).astype({"_row": int}).set_index("_row")

def number(column):
    return pd.to_numeric(column, errors="coerce")
"""

_START = f"""\
with open("sheet.py", "w") as file:
    file.write('''{_SHEET}''')
from sheet import load, number, pd, read
table = load("input.csv")
table.to_csv("output.csv")
print(table.shape)
print(table.head(8).to_csv())"""

_LOAD = "from sheet import load, number, pd, read\ntable = load()"
_SAVE = 'table.to_csv("output.csv")'


def worked_code(task: Task) -> Iterator[str]:
    """Yield steps that each make one repair, and show the evidence for the next."""
    opened = TableTask.opened(task)
    editor, view, step = TableEditor(opened), View(opened), [_START]
    for action in repair_actions(view):
        if action.action_type == "inspect" or not (change := editor.apply(action)):
            continue
        find, mend = _translated(action, change, editor.table, view, opened)
        view.table = editor.table
        yield "\n\n".join([*step, f"{find}\n{_show(action.column, find)}"])
        step = ["\n".join([_LOAD, *([find] if "wrong" in mend else []), mend, _SAVE])]
    if transforms := opened.rules.transforms:
        step.append("\n".join([*map(_transformed, transforms), _SAVE]))
    yield "\n\n".join([*step, "print(table.head(3).to_csv())"])


def _translated(
    action: TableAction, change: Change, after: Table, view: View, task: TableTask
) -> tuple[str, str]:
    """Return code that sets the mask `wrong`, and code that makes the change to `view.table`."""
    column = view.rules[action.column] if action.column else None
    ids = np.unique(np.concatenate([change.dropped, *change.cells.values()])).tolist()
    before, wanted, covering = view.table, _frame(after), []
    for find in _finders(action, view):
        with suppress(Exception):  # A candidate may not suit the column at all.
            wrong = _run(find, before, task)["wrong"]
            # A mask that takes in mostly right rows would show nothing.
            if wrong.loc[ids].all() and wrong.sum() <= 4 * len(ids) + 10:
                covering.append(find)
    covering = covering or [f"wrong = table.index.isin({ids})"]
    for find, mend in product(covering, _menders(action, column, change, after)):
        with suppress(Exception):
            if _run(f"{find}\n{mend}", before, task)["table"].equals(wanted):
                return find, mend
    return covering[0], "\n".join(_effects(change, before, after))


def _finders(action: TableAction, view: View) -> Iterator[str]:
    params, name = action.params or {}, action.column
    if name is None:
        yield "wrong = table.duplicated()"
        if key := list(params.get("key", view.rules.key)):
            yield (
                f"keys = table[{key!r}].map(lambda text: ' '.join(text.lower().split()))\n"
                "wrong = keys.duplicated(keep=False)"
            )
        for column in view.rules.by_name.values():
            yield from (f"wrong = ~{test}" for test in _tests_of(column))
        return
    column, cells = view.rules[name], f"table[{name!r}]"
    if action.action_type == "trim_strings":
        yield rf"wrong = {cells}.str.contains('^ | $|  |[\t\xa0\u200b\u2060\ufeff]')"
    rules = [rule.repair(name) for rule in view.rules.about(name) if rule.solves(name)]
    derived = [found for way in (params, *rules) for found in _derivations(way, column)]
    if action.action_type == "fix_missing_values":
        blank = f"{cells}.isin({['', *params.get('tokens', ())]!r})"
        yield from (f"right = {right}\nwrong = {blank}" for right, _ in derived)
    if action.action_type == "correct_values":
        yield from (f"right = {right}\nwrong = right.notna() & {test}" for right, test in derived)
    for test in _tests_of(column):
        yield f"wrong = ~{test} & ({cells} != '')"
        yield f"wrong = ~{test}"
    yield f"wrong = {cells}.str.contains('[^ -~]|&')"
    yield f"wrong = {cells} == ''"


def _derivations(params: dict[str, Any], column: Column) -> Iterator[tuple[str, str]]:
    """Yield an expression for the right values, and a test for cells that differ from `right`."""
    cells = f"table[{column.name!r}]"
    if formula := params.get("formula"):
        computed = Expression(formula).as_python("number(table[{!r}])")
        yield computed, f"~((number({cells}) - right).abs() <= {0.51 * 10.0**-column.places:g})"
    if (lookup := params.get("lookup")) and isinstance(lookup["of"], str):
        known = repr(lookup.get("map"))
        if "table" in lookup:
            file = f"context/{lookup['table']}.csv"
            known = f"read({file!r}).set_index({lookup['key']!r})[{lookup['take']!r}]"
        yield f"table[{lookup['of']!r}].map({known})", f"({cells} != right)"


def _tests_of(column: Column) -> Iterator[str]:
    """Yield expressions that are true of the column's valid cells."""
    cells = f"table[{column.name!r}]"
    if column.values:
        yield f"{cells}.isin({list(column.values)!r})"
    if column.pattern and _is_quick(column.pattern):
        yield f"{cells}.str.fullmatch({column.pattern!r})"
    if column.type == "bool":
        yield f"{cells}.isin(['true', 'false'])"
    if column.is_date:
        yield rf"{cells}.str.match(r'\d{{4}}-\d\d-\d\d')"
    if column.is_number:
        yield rf"{cells}.str.fullmatch(r'-?\d+(?:\.\d+)?')"
        if column.min is not None and column.max is not None:
            yield f"number({cells}).between({float(column.min)}, {float(column.max)})"
    if column.letter_case:
        yield f"{cells}.eq({cells}.str.{column.letter_case}())"


def _is_quick(pattern: str) -> bool:
    """Whether no text can stall the pattern in `re`, which pandas may run it on."""
    return python_regex(pattern).engine == "re"


def _menders(
    action: TableAction, column: Column | None, change: Change, after: Table
) -> Iterator[str]:
    params = action.params or {}
    if not change.cells:
        yield "table = table[~wrong]"
    if column is None or column.name not in change.cells:
        return
    cells = f"table.loc[wrong, {column.name!r}]"
    if other := params.get("swap_with"):
        pair = [column.name, other]
        yield f"table.loc[wrong, {pair!r}] = table.loc[wrong, {pair[::-1]!r}].to_numpy()"
    written = f".map('{{:.{column.places}f}}'.format)" if column.is_number else ""
    yield from (f"{cells} = right[wrong]{form}" for form in dict.fromkeys(["", written]))
    if action.action_type == "trim_strings":
        recase = f".str.{params['case']}()" if "case" in params else ""
        visible = rf"{cells}.str.replace('[\u200b\u2060\ufeff]', '', regex=True)"
        yield f"{cells} = {visible}.str.split().str.join(' '){recase}"
    if action.action_type == "correct_types":
        yield rf"{cells} = {cells}.str.replace(r'[^\d.-]', '', regex=True)"
    if "pattern" in params and _is_quick(params["pattern"]):
        rewriting = f"{params['pattern']!r}, {params.get('replacement', '')!r}, regex=True"
        yield f"{cells} = {cells}.str.replace({rewriting})"
    if action.action_type == "fill_dates":
        yield from _date_menders(column, cells, params)
    if action.action_type == "repair_text":
        yield f"import html\n{cells} = {cells}.map(html.unescape)"
        yield f"{cells} = {cells}.str.encode('cp1252').str.decode('utf-8')"
    first = after[column.name][np.isin(after.ids, change.cells[column.name])][0]
    yield f"{cells} = {first or ''!r}"


def _date_menders(column: Column, cells: str, params: dict[str, Any]) -> Iterator[str]:
    iso = dates.ISO_FORMATS.get(column.type)
    if params.get("serials"):
        days = f"pd.to_datetime(number({cells}), unit='D', origin='{dates.SERIAL_EPOCH.date()}')"
        yield f"{cells} = {days}.dt.strftime({iso!r}).fillna({cells})"
    yield (
        f"for layout in {list(params.get('source_formats', ()))!r}:\n"
        f"    parsed = pd.to_datetime({cells}, format=layout, errors='coerce')\n"
        f"    {cells} = parsed.dt.strftime({iso!r}).fillna({cells})"
    )


def _effects(change: Change, before: Table, after: Table) -> Iterator[str]:
    """Yield code that states the new values: by the old value if that decides it, else by row."""
    if len(change.dropped):
        yield f"table = table.drop({change.dropped.tolist()})"
    kept = before.take(np.isin(before.ids, after.ids))
    for name, ids in change.cells.items():
        changed, cells = np.isin(after.ids, ids), f"table[{name!r}]"
        old, new = ([cell or "" for cell in table[name][changed]] for table in (kept, after))
        by_value = dict(zip(old, new, strict=True))
        others = {cell or "" for cell in kept[name][~changed]}
        if [by_value[cell] for cell in old] == new and others.isdisjoint(by_value):
            yield f"{cells} = {cells}.replace({by_value!r})"
        else:
            by_row = dict(zip(after.ids[changed].tolist(), new, strict=True))
            yield f"values = {by_row!r}\ntable.loc[list(values), {name!r}] = list(values.values())"


def _show(name: str | None, find: str) -> str:
    if name is None or re.search(r"\bright\b|\.index\.", find):
        return "print(wrong.sum(), 'rows')\nprint(table[wrong].head(20).to_csv())"
    return f"print(table.loc[wrong, {name!r}].value_counts().to_dict())"


def _transformed(transform: Transform) -> str:
    cells = f"table[{transform.column!r}]"
    if isinstance(transform, Scaling):
        scaled = f"(number({cells}) - {transform.centre}) / {transform.spread}"
        return f"{cells} = ({scaled}).map('{{:.{transform.decimals}f}}'.format, na_action='ignore')"
    if transform.method == "label":
        codes = {label: str(code) for code, label in enumerate(transform.labels)}
        return f"{cells} = {cells}.replace({codes!r})"
    return (
        f"labels = table.pop({transform.column!r})\n"
        f"for label in {list(transform.labels)!r}:\n"
        f"    table[{transform.column + '_'!r} + label] = (labels == label).astype(int)"
    )


def _run(code: str, table: Table, task: TableTask) -> dict[str, Any]:
    """Try a candidate. It holds a task's text only as quoted literals."""
    names: dict[str, Any] = {}
    exec(_SHEET, names)
    context = {f"context/{name}.csv": each for name, each in task.context.items()}
    names |= {"table": _frame(table), "read": lambda path: _frame(context[path])}
    exec(code, names)
    return names


def _frame(table: Table) -> Any:
    import pandas as pd  # Drawing a task imports this module, and needs no pandas.

    index = pd.Index(table.ids, name=ROW)
    return pd.DataFrame(dict(table.columns), index, dtype=object).fillna("").astype(str)
