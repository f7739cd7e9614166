"""How a recipe declares tables."""

from functools import cached_property
from pathlib import Path
from typing import Annotated, Any, Self

from pydantic import (
    AfterValidator,
    BeforeValidator,
    Field,
    ValidationInfo,
    WithJsonSchema,
    model_validator,
)

from scrubgym.core.limits import MAX_COLUMNS, MAX_ROWS
from scrubgym.errors import suggest
from scrubgym.recipes.columns import AnyColumn, IdSpec
from scrubgym.recipes.spec import Label, OneOrMore, Spec, SpecError, doc
from scrubgym.tables.table import ROW


def _as_range(value: Any) -> Any:
    return value if isinstance(value, list | tuple) else (value, value)


def _ascending(span: tuple[int, int]) -> tuple[int, int]:
    if span[0] > span[1]:
        raise ValueError("put the lower number first")
    return span


_Count = Annotated[int, Field(ge=1, le=MAX_ROWS)]
Span = Annotated[
    tuple[_Count, _Count],
    BeforeValidator(_as_range),
    AfterValidator(_ascending),
    WithJsonSchema({"type": ["integer", "array"], "items": {"type": "integer"}, "maxItems": 2}),
]
"""A number, or a `[low, high]` pair from which each task draws one."""


def _beside_recipe(path: Path, info: ValidationInfo) -> Path:
    folder = Path((info.context or {}).get("folder", ""))
    if not (found := folder / path).is_file():
        found = folder / str(path).replace("\\", "/")  # The path may use Windows separators.
    if not found.is_file():
        raise ValueError(f"there is no file {found}. The path is taken from the recipe's folder.")
    return found.resolve()


SourceFile = Annotated[Path, AfterValidator(_beside_recipe)]


class TableSpec(Spec):
    rows: Span = doc("How many rows each task gets: a number, or [low, high].", (200, 200))
    columns: dict[Label, AnyColumn] = Field(min_length=1, max_length=MAX_COLUMNS)
    key: OneOrMore = doc("The columns that identify a row. By default, the first id column.", ())
    source: SourceFile | None = doc("A file whose rows are sampled, instead of drawing values.")
    source_table: str | None = doc("Which table or sheet of `source`, if it has several.")
    shared: bool = doc("Every split may see this `source`'s rows as context.", False)
    dirty: SourceFile | None = doc("The same rows as `source`, with their real errors.")

    @model_validator(mode="after")
    def _check_source(self) -> Self:
        for key in ("source_table", "shared", "dirty"):
            if getattr(self, key) and not self.source:
                raise SpecError(f"`{key}` goes with `source`, which is missing.", key)
        for name, column in self.columns.items() if self.dirty else ():
            if keys := column.model_fields_set & {"fake", "trim", "empty_as", "written_as", "to"}:
                message = f"a pair's values are taken as they are; drop `{min(keys)}`."
                raise SpecError(message, "columns", name)
        return self

    @model_validator(mode="after")
    def _check_names(self) -> Self:
        for name in self.columns:
            if name == ROW or "`" in name:
                message = f"a column cannot be called {ROW}, or have a backtick in its name."
                raise SpecError(message, "columns", name)
        for name in self.key_columns:
            if name not in self.columns:
                raise SpecError(
                    f"there is no column {name!r}. {suggest(name, self.columns)}", "key"
                )
            if self.columns[name].policy:
                raise SpecError("a key cannot be empty or lost.", "columns", name)
        return self

    @cached_property
    def key_columns(self) -> tuple[str, ...]:
        ids = (name for name, column in self.columns.items() if isinstance(column, IdSpec))
        return self.key or tuple(ids)[:1]
