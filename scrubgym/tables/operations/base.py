"""The base class of operations, and the context that they work on."""

from abc import abstractmethod
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from decimal import Decimal
from typing import Annotated, Any, ClassVar, Self

import numpy as np
from pydantic import BaseModel, BeforeValidator, ConfigDict, Field, ValidationError

from scrubgym.errors import ActionError, explain, suggest
from scrubgym.tables.actions import MAX_ITEMS
from scrubgym.tables.columns import Column
from scrubgym.tables.rules import Rules
from scrubgym.tables.table import Cell, Cells, Mask, Table, cells_of
from scrubgym.tables.task import TableTask

MAX_CHARS = 10_000


def _as_text(value: Any) -> Any:
    if isinstance(value, bool):
        return str(value).lower()
    if isinstance(value, int | float):
        return f"{Decimal(str(value)):f}"
    if isinstance(value, str) and "\0" in value:
        raise ValueError("a cell cannot hold a NUL character")
    return value


Text = Annotated[str, Field(max_length=MAX_CHARS), BeforeValidator(_as_text)]
Texts = Annotated[list[Text], Field(max_length=MAX_ITEMS)]
TextMap = Annotated[dict[Text, Text | None], Field(max_length=MAX_ITEMS)]
RowIds = Annotated[list[Annotated[int, Field(ge=0, lt=1 << 62)]], Field(max_length=MAX_ITEMS)]


@dataclass(frozen=True)
class OperationContext:
    """The current table, the task's public half, and the column that the action names."""

    task: TableTask
    table: Table
    named: str | None = None

    @property
    def rules(self) -> Rules:
        return self.task.rules

    @property
    def column(self) -> Column:
        if self.named is None:
            raise ActionError("This needs a column: give `column` or `column_index`.")
        return self.find(self.named)

    @property
    def cells(self) -> Cells:
        return self.table[self.column.name]

    @property
    def given(self) -> Cells:
        """The named column as it was in the input."""
        return self.task.input.columns.get(self.column.name, self.cells)

    def find(self, name: str) -> Column:
        if name not in self.table.columns:
            raise ActionError(
                f"There is no column {name[:60]!r}. {suggest(name, self.table.columns)}"
            )
        return self.rules.by_name.get(name) or Column(name, "int")  # One-hot encoding added it.

    def context(self, name: str) -> Table:
        if name not in self.task.context:
            hint = suggest(name, self.task.context)
            raise ActionError(f"There is no context table {name[:60]!r}. {hint}")
        return self.task.context[name]

    def number_column(self) -> Column:
        if not self.column.is_number:
            raise ActionError(f"`{self.column.name}` is not a number column.")
        return self.column

    def select(self, ids: Sequence[int]) -> Mask:
        chosen = self.table.among(np.array(ids, np.int64))
        if absent := set(ids).difference(self.table.ids[chosen].tolist()):
            raise ActionError(f"There is no row whose `_row` is {min(absent)}.")
        return chosen

    def written(self, cells: Cells, where: Mask | None = None) -> Table:
        """Return the table with the named column set to these cells, in all rows or only
        `where`.
        """
        merged = cells if where is None else np.where(where, cells, self.cells)
        return self.table.with_cells({self.column.name: merged})

    def rewritten(self, rewrite: Callable[[str], Cell], where: Mask | None = None) -> Table:
        """Rewrite each distinct value once. Nulls stay, and the empty string becomes null."""
        values = self.cells.tolist()
        distinct = filter(None, dict.fromkeys(values))
        changed = {old: new or None for old in distinct if (new := rewrite(old)) != old}
        return self.written(cells_of(map(changed.get, values, values)), where)


class Params(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True)

    guide: ClassVar[str]
    """A one-line description for a model to read."""

    @classmethod
    def given(cls, params: Mapping[str, Any] | None) -> Self:
        try:
            return cls.model_validate(params or {})
        except ValidationError as error:
            raise ActionError(f"Bad params: {explain(error, cls.model_fields)}") from None


class Operation(Params):
    """A change to a table.

    Its fields are the action's `params`, and each has a default, which may come from the stated
    rules.
    """

    needs_column: ClassVar[bool] = True

    def remark(self, context: OperationContext) -> str:
        """Say what the operation could not do. `context` has the table as it is afterwards."""
        return ""

    @abstractmethod
    def apply(self, context: OperationContext) -> Table:
        """Return the changed table, or raise ActionError if the operation cannot be carried out."""
