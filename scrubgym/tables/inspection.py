"""The `inspect` action: a page of rows, value counts, value shapes, or what breaks a rule."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from typing import Literal

import numpy as np
from pydantic import BaseModel, ConfigDict, Field

from scrubgym.errors import ActionError
from scrubgym.tables import patterns
from scrubgym.tables.checking import Breach
from scrubgym.tables.operations.base import OperationContext, Params, RowIds, Text, Texts
from scrubgym.tables.table import ROW, Cell

PAGE = 20
_MAX_CHARS_SHOWN = 120
_ROWS_NAMED = 6

ShownValue = str | int | None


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
        "changes nothing. view: rows (with columns, rows)|values (with by: column)|"
        "shapes|problems; page; table: a context table"
    )

    view: Literal["rows", "values", "shapes", "problems"] | None = None
    page: int = Field(1, ge=1)
    table: Text | None = None
    columns: Texts | None = None
    rows: RowIds | None = None
    by: Text | None = None

    def look(self, context: OperationContext, breaches: Sequence[Breach]) -> Page:
        if self.table is not None:
            context = replace(context, table=context.context(self.table))
        match self.view or (
            "values" if context.named and not (self.table or self.rows) else "rows"
        ):
            case "rows":
                return self._rows(context)
            case "values":
                names = [context.find(self.by).name] if self.by else []
                counts = Counter(context.table.tuples([*names, context.column.name])).most_common()
                rows = [[*values, count] for values, count in counts]
                return Page.of([*names, context.column.name, "count"], rows, self.page)
            case "shapes":
                return self._shapes(context)
        if self.table is not None:
            raise ActionError("Context tables are clean, so they have no problems to show.")
        return self._problems(context, breaches)

    def _rows(self, context: OperationContext) -> Page:
        names = [
            context.find(name).name for name in dict.fromkeys(self.columns or context.table.columns)
        ]
        table = (
            context.table if self.rows is None else context.table.take(context.select(self.rows))
        )
        part = table.take(np.arange(len(table))[_span(self.page, len(table))])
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
