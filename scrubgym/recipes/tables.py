"""How a recipe declares tables."""

from functools import cached_property
from graphlib import TopologicalSorter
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
from scrubgym.errors import ScrubgymError, suggest
from scrubgym.recipes.columns import AnyColumn, IdSpec, NumberSpec, RefSpec
from scrubgym.recipes.rules import RuleSpec
from scrubgym.recipes.spec import Key, Label, OneOrMore, Spec, SpecError, doc
from scrubgym.tables.files.options import FileOptions, Quoting
from scrubgym.tables.rules.declaration import Declaration, Schema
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
HeaderRow = Annotated[str, WithJsonSchema({"type": ["integer", "string"]})]
_FILE_KEYS = ("encoding", "delimiter", "quoting", "header_row")


class TableSpec(Spec):
    rows: Span = doc("How many rows each task gets: a number, or [low, high].", (200, 200))
    columns: dict[Label, AnyColumn] = Field(min_length=1, max_length=MAX_COLUMNS)
    key: OneOrMore = doc("The columns that identify a row. By default, the first id column.", ())
    rules: tuple[RuleSpec, ...] = doc("Rules between cells, beside those in `columns`.", ())
    source: SourceFile | None = doc("A file whose rows are sampled, instead of drawing values.")
    source_table: str | None = doc("Which table or sheet of `source`, if it has several.")
    encoding: str | None = doc("The code page of `source`. By default, cp1252 if not Unicode.")
    delimiter: str | None = doc("The character between its fields, or `tab`. By default, detected.")
    quoting: Quoting | None = doc("How it writes a quote inside a value. By default, detected.")
    header_row: HeaderRow | None = doc("Its header's line, such as 4 or 1-2, or 0 if it has none.")
    shared: bool = doc("Every split may see this `source`'s rows as context.", False)
    dirty: SourceFile | None = doc("The same rows as `source`, with their real errors.")

    @model_validator(mode="after")
    def _check_source(self) -> Self:
        for key in _FILE_KEYS:
            try:
                FileOptions(**{key: getattr(self, key)})
            except ScrubgymError as error:
                raise SpecError(str(error), key) from None
        for key in ("source_table", "shared", "dirty", *_FILE_KEYS):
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
        for position, entry in enumerate(self.rules):
            if (name := entry.declaration.column) not in self.columns:
                hint = suggest(name, self.columns)
                raise SpecError(f"there is no column {name!r}. {hint}", "rules", position, "column")
        return self

    @property
    def file_options(self) -> FileOptions:
        return FileOptions(**{key: getattr(self, key) for key in _FILE_KEYS})

    @property
    def bare_numbers(self) -> list[str]:
        """The number columns with no unit. They take a workbook's 0.125, and not its `12.5%`."""
        specs = self.columns.items()
        return [name for name, spec in specs if isinstance(spec, NumberSpec) and not spec.unit]

    @cached_property
    def key_columns(self) -> tuple[str, ...]:
        ids = (name for name, column in self.columns.items() if isinstance(column, IdSpec))
        return self.key or tuple(ids)[:1]

    @cached_property
    def declarations(self) -> dict[str, list[tuple[Declaration, tuple[Key, ...]]]]:
        """The rules about each column, with the place where each is written in the table."""
        found: dict[str, list[tuple[Declaration, tuple[Key, ...]]]] = {
            name: [(declaration, ("columns", name)) for declaration in spec.declarations(name)]
            for name, spec in self.columns.items()
        }
        for position, entry in enumerate(self.rules):
            found[entry.declaration.column].append((entry.declaration, ("rules", position)))
        return found

    @cached_property
    def outline(self) -> Schema:
        """What the table's rules can know of it before any column is read."""
        specs = self.columns.items()
        references = {name: spec.to for name, spec in specs if isinstance(spec, RefSpec)}
        untyped = [name for name, spec in specs if spec.type in ("ref", "lookup")]
        return Schema(tuple(self.columns), references, untyped, self.key_columns)

    def needs(self, name: str) -> tuple[str, ...]:
        """The columns of this table that the named one depends on."""
        needed = (n for rule, _ in self.declarations[name] for n in rule.all_needs(self.outline))
        return tuple(dict.fromkeys(needed))

    @cached_property
    def drawing_order(self) -> tuple[str, ...]:
        """Each column after those that it depends on. Raises CycleError if there is no order."""
        graph = {name: self.needs(name) for name in self.columns}
        return tuple(TopologicalSorter(graph).static_order())
