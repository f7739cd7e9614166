"""`correct_values`, the general operation for repairs that no other operation covers."""

import re
from typing import Annotated, Any, Self

import numpy as np
import re2
from pydantic import Field, TypeAdapter, ValidationError, model_validator

from scrubgym.errors import ActionError, suggest
from scrubgym.tables.actions import MAX_CELLS, MAX_ITEMS
from scrubgym.tables.operations.base import (
    MAX_CHARS,
    Operation,
    OperationContext,
    Params,
    RowIds,
    Text,
    TextMap,
)
from scrubgym.tables.operations.derivations import by_formula, by_stated_rule
from scrubgym.tables.rules.foreign import Foreign, names_in
from scrubgym.tables.rules.kinds.lookup import Lookup
from scrubgym.tables.table import Cells, Mask, Table, is_null

_MODES = ("map", "pattern", "lookup", "formula", "rule", "cells", "swap_with", "drop_rows")
_BY_DEFAULT = ("formula", "lookup")
"""The kinds of stated rule that are applied when the action has no parameters."""
_MAX_LOOKUP_COLUMNS = 10
_TEXT_MAP: TypeAdapter[dict[str, str | None]] = TypeAdapter(TextMap)
_GROUP = re.compile(r"\\(?:([0-9])|g<([0-9]{1,2})>)")

Short = Annotated[Text, Field(max_length=500)]


Names = Text | Annotated[tuple[Text, ...], Field(min_length=1, max_length=_MAX_LOOKUP_COLUMNS)]


class LookupParams(Params):
    of: Names
    map: Annotated[dict[Text, Any], Field(max_length=MAX_ITEMS)] | None = None
    table: Text | None = None
    key: Names | None = None
    take: Text | None = None

    def cells(self, context: OperationContext) -> Cells:
        names = tuple(context.find(name).name for name in names_in(self.of))
        if self.map is None:
            rule = Lookup(context.column.name, names, source=self._source(context, names))
        else:
            rule = Lookup(context.column.name, names, _texts(self.map, len(names)))
        return rule.solve(context.table, context.column, context.task.context)

    def _source(self, context: OperationContext, of: tuple[str, ...]) -> Foreign:
        if self.table is None:
            raise ActionError("A lookup needs `map`, or `table` with `key` and `take`.")
        key, taken = names_in(self.key or of), self.take or context.column.name
        if len(key) != len(of):
            raise ActionError("A lookup needs one column of `key` for each column of `of`.")
        known = context.context(self.table).columns
        if absent := [name for name in (*key, taken) if name not in known]:
            hint = suggest(absent[0], known)
            raise ActionError(f"`{self.table}` has no column {absent[0][:60]!r}. {hint}")
        return Foreign(self.table, key, taken)


def _texts(nested: Any, depth: int) -> dict[str, Any]:
    """Return a lookup's map with its values as text, and without the empty ones."""
    try:
        if depth == 1:
            return {key: text for key, text in _TEXT_MAP.validate_python(nested).items() if text}
        return {key: _texts(inner, depth - 1) for key, inner in nested.items()}
    except (ValidationError, AttributeError):
        raise ActionError("A lookup's `map` has one level for each column of `of`.") from None


class CellParams(Params):
    row: int = Field(alias="_row", ge=0, lt=1 << 62)
    column: Text | None = None
    value: Text | None


class CorrectValues(Operation):
    guide = (
        "one of map: {old: new}; pattern + replacement (RE2, \\1); "
        'lookup: {of, map} or {of, table, key, take}; formula: "`a` * `b` // 10"; '
        "rule: a stated rule's kind, e.g. total, as_of, running_balance, gapless; "
        "swap_with: column; "
        f"cells: up to {MAX_CELLS} of {{_row, column, value}}; drop_rows: [_row]. "
        "rows: [_row] limits the first six. cells and drop_rows need no column"
    )

    map: TextMap | None = None
    pattern: Short | None = None
    replacement: Short = ""
    lookup: LookupParams | None = None
    formula: Short | None = None
    rule: Short | None = None
    cells: Annotated[list[CellParams], Field(max_length=MAX_CELLS)] | None = None
    swap_with: Text | None = None
    drop_rows: RowIds | None = None
    rows: RowIds | None = None

    @model_validator(mode="after")
    def _one_mode(self) -> Self:
        if len(modes := [mode for mode in _MODES if getattr(self, mode) is not None]) > 1:
            raise ValueError(f"give only one of {' and '.join(modes)}")
        return self

    def apply(self, context: OperationContext) -> Table:
        if self.drop_rows is not None:
            return context.table.take(~context.select(self.drop_rows))
        if self.cells is not None:
            return _with_cells(context, self.cells)
        where = (
            np.ones(len(context.table), np.bool_)
            if self.rows is None
            else context.select(self.rows)
        )
        if (mapping := self.map) is not None:
            return context.rewritten(lambda value: mapping.get(value, value), where)
        if self.pattern is not None:
            return _replaced(context, self.pattern, self.replacement, where)
        if self.swap_with is not None:
            other = context.find(self.swap_with).name
            ours, theirs = context.cells, context.table[other]
            return context.written(theirs, where).with_cells({other: np.where(where, ours, theirs)})
        if self.lookup is not None:
            derived = self.lookup.cells(context)
        elif self.formula is not None:
            derived = by_formula(context, self.formula, where)
        elif self.rule is not None:
            derived = by_stated_rule(context, where, self.rule)
        elif any(rule.kind in _BY_DEFAULT for rule in context.rules.about(context.column.name)):
            derived = by_stated_rule(context, where)
        else:
            return context.table
        return context.written(derived, where & ~is_null(derived))


def _with_cells(context: OperationContext, cells: list[CellParams]) -> Table:
    changed: dict[str, Cells] = {}
    for cell in cells:
        name = (context.find(cell.column) if cell.column else context.column).name
        if name not in changed:
            changed[name] = context.table[name].copy()
        changed[name][context.select([cell.row])] = cell.value or None
    return context.table.with_cells(changed)


def _replaced(context: OperationContext, pattern: str, replacement: str, where: Mask) -> Table:
    """Replace by regular expression. RE2 runs in linear time, so no pattern can stall a step."""
    options = re2.Options()
    options.log_errors = False
    try:
        regex = re2.compile(pattern, options)
    except re2.error as error:
        raise ActionError(f"The pattern is not RE2: {_decoded(error.args[0])}") from None
    if any(int(a or b) > regex.groups for a, b in _GROUP.findall(replacement)):
        raise ActionError(f"The replacement names a group, and the pattern has {regex.groups}.")
    if r"\C" in pattern:
        raise ActionError(r"\C could split a character, so it is not allowed.")

    def rewrite(value: str) -> str:
        pieces, position, size = [], 0, 0
        for match in regex.finditer(value):
            pieces += [value[position : match.start()], _expanded(match, replacement)]
            position, size = match.end(), size + len(pieces[-2]) + len(pieces[-1])
            if size > max(MAX_CHARS, len(value)):
                raise ActionError(f"A cell would grow past {MAX_CHARS} characters.")
        return "".join(pieces) + value[position:]

    return context.rewritten(rewrite, where)


def _expanded(match: Any, replacement: str) -> str:
    return _GROUP.sub(lambda group: match[int(group[1] or group[2])] or "", replacement)


def _decoded(message: str | bytes) -> str:
    return message.decode(errors="replace") if isinstance(message, bytes) else message
