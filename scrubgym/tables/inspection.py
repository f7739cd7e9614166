"""The `inspect` action: a page of rows, value counts, shapes, statistics or broken rules."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from typing import Annotated, Literal

import numpy as np
from pydantic import BaseModel, BeforeValidator, ConfigDict, Field

from scrubgym.errors import ActionError
from scrubgym.tables import patterns
from scrubgym.tables.checking import Breach
from scrubgym.tables.filters import Condition, sorted_rows
from scrubgym.tables.operations.base import OperationContext, Params, RowIds, Text, Texts
from scrubgym.tables.table import ROW, Cell, Cells, Mask, floats

PAGE = 20
_MAX_CHARS_SHOWN = 120
_ROWS_NAMED = 6
_MAX_CONDITIONS = 10
_STATISTICS = ("column", "nulls", "distinct", "shapes", "numbers", "min", "median", "mean", "max")

ShownValue = str | int | None
Conditions = Annotated[
    list[Condition],
    Field(max_length=_MAX_CONDITIONS),
    BeforeValidator(lambda given: [given] if isinstance(given, dict) else given),
]


def shown(cell: Cell) -> Cell:
    if cell is None or len(cell) <= _MAX_CHARS_SHOWN:
        return cell
    return cell[:_MAX_CHARS_SHOWN] + "…[cut]"


class Page(BaseModel):
    model_config = ConfigDict(frozen=True)

    columns: list[str]
    rows: list[list[ShownValue]]
    page: int
    pages: int

    @classmethod
    def of(cls, columns: Sequence[str], rows: Sequence[Sequence[ShownValue]], page: int) -> "Page":
        part = rows[_span(page, len(rows))]
        return cls.of_part(columns, part, page, len(rows))

    @classmethod
    def of_part(
        cls, columns: Sequence[str], part: Sequence[Sequence[ShownValue]], page: int, total: int
    ) -> "Page":
        rows = [[shown(v) if isinstance(v, str) else v for v in row] for row in part]
        return cls(columns=list(columns), rows=rows, page=page, pages=_pages(total))


def _pages(total: int) -> int:
    return max(1, -(-total // PAGE))


def _span(page: int, total: int) -> slice:
    if page > _pages(total):
        raise ActionError(f"There is no page {page}; the last is {_pages(total)}.")
    return slice((page - 1) * PAGE, page * PAGE)


class Inspect(Params):
    guide = (
        "changes nothing. view: rows (with columns, rows, sort: column, descending)|"
        "values (with by: column)|shapes|stats|problems; values and shapes need a column; "
        "where: {column, op, value} or a list of them, "
        "op: ==|!=|<|<=|>|>=|contains|shape|not_shape; page; table: a context table"
    )

    view: Literal["rows", "values", "shapes", "stats", "problems"] | None = None
    page: int = Field(1, ge=1)
    table: Text | None = None
    columns: Texts | None = None
    rows: RowIds | None = None
    by: Text | None = None
    where: Conditions | None = None
    sort: Text | None = None
    descending: bool = False

    def look(self, context: OperationContext, breaches: Sequence[Breach] | None) -> Page:
        """`breaches` is None if the environment hides them."""
        if self.table is not None:
            context = replace(context, table=context.context(self.table))
        chosen = self._chosen(context)
        if not chosen.all():
            context = replace(context, table=context.table.take(chosen))
        lists_rows = self.table or self.rows or self.where or self.sort or not context.named
        view = self.view or ("rows" if lists_rows else "values")
        if view != "rows" and (self.sort or self.descending):
            raise ActionError("Only the view `rows` can be sorted.")
        match view:
            case "rows":
                return self._rows(context)
            case "values":
                names = [context.find(self.by).name] if self.by else []
                counts = Counter(context.table.tuples([*names, context.column.name])).most_common()
                rows = [[*values, count] for values, count in counts]
                return Page.of([*names, context.column.name, "count"], rows, self.page)
            case "shapes":
                return self._shapes(context)
            case "stats":
                names = self._names(context, [context.named] if context.named else None)
                return Page.of(_STATISTICS, [_stats(n, context.table[n]) for n in names], self.page)
        if breaches is None:
            raise ActionError("This environment does not show where the rules are broken.")
        if self.table is not None:
            raise ActionError("Context tables are clean, so they have no problems to show.")
        if not chosen.all():
            narrowed = [
                replace(b, rows=b.rows[chosen], count=int(b.rows[chosen].sum())) for b in breaches
            ]
            breaches = [breach for breach in narrowed if breach.count]
        return self._problems(context, breaches)

    def _chosen(self, context: OperationContext) -> Mask:
        everything = np.ones(len(context.table), np.bool_)
        chosen = everything if self.rows is None else context.select(self.rows)
        for condition in self.where or ():
            chosen &= condition.rows(context)
        return chosen

    def _names(self, context: OperationContext, default: Sequence[str] | None = None) -> list[str]:
        given = self.columns or default or context.table.columns
        return [context.find(name).name for name in dict.fromkeys(given)]

    def _rows(self, context: OperationContext) -> Page:
        names, table = self._names(context), context.table
        order = np.arange(len(table))
        if self.sort or self.descending:
            by = context.find(self.sort) if self.sort else context.column
            order = sorted_rows(table[by.name], descending=self.descending)
        part = table.take(order[_span(self.page, len(table))])
        rows = [(id_, *row) for id_, row in zip(part.ids.tolist(), part.tuples(names), strict=True)]
        return Page.of_part([ROW, *names], rows, self.page, len(table))

    def _shapes(self, context: OperationContext) -> Page:
        groups: dict[str, list[str]] = {}
        for value in filter(None, context.cells.tolist()):
            groups.setdefault(patterns.shape(value), []).append(value)
        ranked = sorted(groups.items(), key=lambda group: -len(group[1]))
        rows: list[list[ShownValue]] = [
            [shape, len(values), *([*dict.fromkeys(values), None, None])[:2]]
            for shape, values in ranked
        ]
        return Page.of(["shape", "count", "example", "another"], rows, self.page)

    def _problems(self, context: OperationContext, breaches: Sequence[Breach]) -> Page:
        """List violations by rule for the whole table, or row by row if a column is named."""
        ids = context.table.ids
        if context.named is None:
            summary: list[list[ShownValue]] = [
                [b.column, b.problem, b.count, " ".join(map(str, ids[b.rows][:_ROWS_NAMED]))]
                for b in breaches
            ]
            return Page.of(["column", "problem", "count", "first rows"], summary, self.page)
        name = context.column.name
        rows: list[list[ShownValue]] = [
            [id_, value, breach.problem]
            for breach in breaches
            if breach.column == name
            for id_, value in zip(
                ids[breach.rows].tolist(), context.cells[breach.rows], strict=True
            )
        ]
        return Page.of([ROW, name, "problem"], rows, self.page)


def _stats(name: str, cells: Cells) -> list[ShownValue]:
    """Summarize a column's numbers, or its text if most of its cells are not plain numbers."""
    filled = list(filter(None, cells.tolist()))
    distinct, values = set(filled), floats(cells)
    values = values[~np.isnan(values)]
    counts = [len(cells) - len(filled), len(distinct), len(set(map(patterns.shape, distinct)))]
    spread: list[ShownValue]
    if 2 * len(values) > len(filled):
        figures = (values.min(), np.median(values), values.mean(), values.max())
        spread = [f"{figure:.15g}" for figure in np.round(figures, 6)]
    else:
        spread = [min(distinct, default=None), None, None, max(distinct, default=None)]
    return [name, *counts, len(values), *spread]
