"""Translates the table solver's repairs into SQL.

Whitespace and date repairs become expressions. Any other repair is written as its resulting values,
so SQL can undo every corruption that the table solver can, including those of other packages.
"""

import re
from collections.abc import Generator, Iterator

import numpy as np

from scrubgym.corruptions.tables.repairing import repair_actions
from scrubgym.corruptions.tables.view import View
from scrubgym.tables import dates
from scrubgym.tables.actions import TableAction
from scrubgym.tables.columns import Column
from scrubgym.tables.editor import Change, TableEditor
from scrubgym.tables.sql import literal, quoted, value_list
from scrubgym.tables.table import ROW, Indices, Table
from scrubgym.tables.task import TableTask

_MONTHS = "JanFebMarAprMayJunJulAugSepOctNovDec"
_FIELDS = {"%Y": r"\d{4}", "%b": "[A-Z][a-z]{2}", "%B": "[A-Z][a-z]+"}
_WIDTHS = {"%Y": 4, "%b": 3}
_PIECE = re.compile("%.|.")


def repair_queries(task: TableTask) -> Generator[str, None, Table]:
    """Yield a query that shows each fault and SQL that repairs it. Return the clean table."""
    editor, view, table = TableEditor(task), View(task), quoted(task.rules.table)
    for action in repair_actions(view):
        before = editor.table
        if action.action_type == "inspect" or not (change := editor.apply(action)):
            continue
        view.table, params = editor.table, action.params or {}
        column = task.rules[action.column] if action.column else None
        if column and action.action_type == "trim_strings" and not params:
            yield from _trim(table, quoted(column.name))
        elif column and action.action_type == "fill_dates" and not column.zoned:
            yield from _rewrite_dates(table, column, action)
        else:
            yield _look_at(table, change, before, column)
            yield ";\n".join(_effects(table, change, before, editor.table))
    return editor.table


def _trim(table: str, name: str) -> Iterator[str]:
    spaced = f"replace(replace(replace({name}, char(8203), ''), char(160), ' '), char(9), ' ')"
    stray = rf"{name} REGEXP '^ | $|  |[\t\xA0\x{{200B}}]'"
    yield f"SELECT {name}, count(*) FROM {table} WHERE {stray} GROUP BY 1 LIMIT 10"
    yield f"UPDATE {table} SET {name} = trim(replace({spaced}, '  ', ' ')) WHERE {stray}"


def _rewrite_dates(table: str, column: Column, action: TableAction) -> Iterator[str]:
    name, params = quoted(column.name), action.params or {}
    layouts = params.get("source_formats", ())
    cases = {_regex(layout): _as_iso(name, layout) for layout in layouts}
    if params.get("serials"):
        cases[r"^\d{5}$"] = f"date('{dates.SERIAL_EPOCH.date()}', {name} || ' days')"
    odd = rf"{name} NOT REGEXP '^\d{{4}}-\d\d-\d\d'"
    whens = "".join(f"\n  WHEN {name} REGEXP {literal(r)} THEN {iso}" for r, iso in cases.items())
    yield f"SELECT DISTINCT {name} FROM {table} WHERE {odd}"
    yield f"UPDATE {table} SET {name} = CASE{whens}\n  ELSE {name} END\nWHERE {odd}"


def _regex(layout: str) -> str:
    def piece(match: re.Match[str]) -> str:
        text = match[0]
        return _FIELDS.get(text, r"\d\d") if len(text) == 2 else text.replace(".", r"\.")

    return f"^{_PIECE.sub(piece, layout)}$"


def _as_iso(name: str, layout: str) -> str:
    """Return SQL that converts a date in this layout to ISO format.

    Only a month's full name varies in length, so the fields after one are counted from the end.
    """
    pieces = _PIECE.findall(layout)
    widths = [_WIDTHS.get(piece, len(piece)) for piece in pieces]

    def field(code: str, width: int | None = None) -> str:
        at = pieces.index(code)
        start = -sum(widths[at:]) if "%B" in pieces[:at] else sum(widths[:at]) + 1
        return f"substr({name}, {start}, {width or widths[at]})"

    if "%m" in pieces:
        month = field("%m")
    else:
        abbreviation = field("%b" if "%b" in pieces else "%B", 3)
        month = f"instr('{_MONTHS}', {abbreviation}) / 3 + 1"
    time = f" || substr({name}, -9)" if "%H" in pieces else ""
    return f"printf('%s-%02d-%s', {field('%Y')}, {month}, {field('%d')}){time}"


def _look_at(table: str, change: Change, before: Table, column: Column | None) -> str:
    """Return a query for the values that break a rule, or for sample rows if SQL cannot test it."""
    if column and list(change.cells) == [column.name]:
        name, old = quoted(column.name), before[column.name]
        touched = old[np.isin(before.ids, change.cells[column.name])].tolist()
        if column.is_text and not any(cell is None or column.admits(cell) for cell in touched):
            return f"SELECT {name}, count(*) FROM {table} WHERE {_suspect(column)} GROUP BY 1"
    ids = np.concatenate([change.dropped, *change.cells.values()])
    return f"SELECT * FROM {table} WHERE {ROW} IN ({_id_list(np.unique(ids)[:5])})"


def _suspect(column: Column) -> str:
    name = quoted(column.name)
    if column.values:
        return f"{name} NOT IN ({value_list(column.values)})"
    if column.pattern:
        return f"{name} NOT REGEXP {literal(f'^(?:{column.pattern})$')}"
    if column.case:
        return f"{name} <> {column.case}({name}) OR {name} REGEXP '[^ -~]|&'"
    return f"{name} REGEXP '[^ -~]|&'"


def _effects(table: str, change: Change, before: Table, after: Table) -> Iterator[str]:
    if len(change.dropped):
        yield f"DELETE FROM {table} WHERE {ROW} IN ({_id_list(change.dropped)})"
    kept = before.take(np.isin(before.ids, after.ids))
    for column, ids in change.cells.items():
        name, changed = quoted(column), np.isin(after.ids, ids)
        old, new = kept[column][changed].tolist(), after[column][changed].tolist()
        by_value = dict(zip(old, new, strict=True))
        one_meaning = len(set(zip(old, new, strict=True))) == len(by_value)
        if one_meaning and by_value.keys().isdisjoint([None, *kept[column][~changed]]):
            subject, cases = name, {literal(cell): right for cell, right in by_value.items()}
        else:
            subject, cases = ROW, dict(zip(map(str, ids.tolist()), new, strict=True))
        rows = ",\n  ".join(f"({when}, {literal(right)})" for when, right in cases.items())
        yield (
            f"UPDATE {table} SET {name} = fix.column2 FROM (VALUES\n  {rows}\n) AS fix "
            f"WHERE {table}.{subject} = fix.column1"
        )


def _id_list(ids: Indices) -> str:
    return ", ".join(map(str, ids.tolist()))
