"""Reads a Frictionless data package, data resource or table schema, of version 1 or 2."""

from collections.abc import Callable, Iterator
from pathlib import Path, PurePosixPath
from typing import Annotated, Any

from pydantic import BeforeValidator, ConfigDict
from pydantic.alias_generators import to_camel

from scrubgym.drafting.contracts import clauses as c
from scrubgym.drafting.contracts.parts import Listed, Names, Part, Text, kind_of
from scrubgym.errors import ScrubgymError

_Value = Annotated[Text, BeforeValidator(lambda v: v.get("value") if isinstance(v, dict) else v)]
"""A value, which version 2 may wrap together with a label."""


class _CamelPart(Part):
    model_config = ConfigDict(alias_generator=to_camel)


class _Constraints(_CamelPart):
    model_config = ConfigDict(extra="allow")

    required: bool = False
    unique: bool = False
    enum: Names = ()
    pattern: Text | None = None
    minimum: Text | None = None
    maximum: Text | None = None
    exclusive_minimum: Text | None = None
    exclusive_maximum: Text | None = None
    min_length: Text | None = None
    max_length: Text | None = None

    def clauses(self, columns: tuple[str]) -> Iterator[c.Clause]:
        if self.required:
            yield c.Required("required", columns)
        if self.unique:
            yield c.Unique("unique", columns)
        if self.enum:
            yield c.OneOf("enum", columns, self.enum)
        if self.pattern:
            yield c.Matches("pattern", columns, self.pattern)
        if self.min_length or self.max_length:
            yield c.Matches("the length", columns, c.of_length(self.min_length, self.max_length))
        if low := self.exclusive_minimum or self.minimum:
            yield c.Between("minimum", columns, low=low, strict_low=bool(self.exclusive_minimum))
        if high := self.exclusive_maximum or self.maximum:
            yield c.Between("maximum", columns, high=high, strict_high=bool(self.exclusive_maximum))
        for name in self.model_extra or ():
            yield c.Unsupported(name, columns)


class _Field(_CamelPart):
    name: Text
    type: str = "any"
    format: str = "default"
    constraints: _Constraints | None = None
    categories: tuple[_Value, ...] = ()
    missing_values: tuple[_Value, ...] | None = None
    true_values: Names = ()
    false_values: Names = ()
    decimal_char: str = "."
    group_char: str = ""

    def clauses(self, missing_values: tuple[str, ...]) -> Iterator[c.Clause]:
        columns = (self.name,)
        yield c.Present("the field", columns)
        own = missing_values if self.missing_values is None else self.missing_values
        if markers := tuple(filter(None, own)):
            yield c.EmptyAs("missingValues", columns, markers)
        if kind := kind_of(self.type):
            yield c.OfType(f"the type {self.type}", columns, kind, self._written_as(kind))
        elif self.type != "any":
            yield c.Unsupported(f"the type {self.type}", columns, "a recipe has no such type")
        if kind == "text" and self.format != "default":
            yield c.Unsupported(f"the format {self.format}", columns)
        if self.categories:
            yield c.OneOf("categories", columns, self.categories)
        yield from self.constraints.clauses(columns) if self.constraints else ()

    def _written_as(self, kind: c.Kind) -> str | tuple[str, ...] | None:
        if kind in ("date", "datetime"):
            return self.format.removeprefix("fmt:") if "%" in self.format else None
        if kind == "bool":
            one_each = len(self.true_values) == len(self.false_values) == 1
            return (*self.true_values, *self.false_values) if one_each else None
        if self.decimal_char == "," or self.group_char == ".":
            return "1.234,5"
        return "1,234.5" if self.group_char else None


class _Reference(Part):
    resource: str = ""
    fields: Names


class _ForeignKey(Part):
    fields: Names
    reference: _Reference


class TableSchema(_CamelPart):
    fields: tuple[_Field, ...]
    missing_values: tuple[_Value, ...] = ()
    primary_key: Names = ()
    unique_keys: tuple[Names, ...] = ()
    foreign_keys: Annotated[tuple[_ForeignKey, ...], Listed] = ()

    def tables(self, path: Path) -> Iterator[c.TableContract]:
        name = path.name.partition(".")[0]
        yield c.TableContract(name, path, tuple(self.clauses(name)), is_named=False)

    def clauses(self, table: str) -> Iterator[c.Clause]:
        for field in self.fields:
            yield from field.clauses(self.missing_values)
        if self.primary_key:
            yield c.Unique("primaryKey", self.primary_key, primary=True)
        yield from (c.Unique("uniqueKeys", names) for names in self.unique_keys if names)
        for key in self.foreign_keys:
            if len(key.fields) == len(key.reference.fields) == 1:
                parent = key.reference.resource or table
                yield c.Refers("foreignKeys", key.fields, parent, key.reference.fields[0])
            else:
                yield c.Unsupported("foreignKeys", key.fields, "a reference is of one column")


class _Resource(Part):
    model_config = ConfigDict(alias_generator=lambda name: name.removeprefix("table_"))

    name: Text = ""
    path: Names = ()
    table_schema: TableSchema | str | None = None


class Package(Part):
    resources: tuple[_Resource, ...]

    def tables(self, path: Path, read: Callable[[Path], Any]) -> Iterator[c.TableContract]:
        """`read` parses a schema that is kept in a file of its own."""
        for resource in self.resources:
            stem = PurePosixPath(resource.path[0]).stem if resource.path else None
            name, schema = resource.name or stem or path.stem, resource.table_schema
            if isinstance(schema, str):
                schema = TableSchema.model_validate(read(_beside(path, schema)))
            if schema:
                yield c.TableContract(name, path, tuple(schema.clauses(name)), stem)


def _beside(package: Path, name: str) -> Path:
    """The standard allows only a path inside the package's folder, or a URL."""
    if "://" in name or not (package.parent / name).resolve().is_relative_to(
        package.parent.resolve()
    ):
        raise ScrubgymError(
            f"{package} keeps a schema at {name!r}, outside its folder, and that is never fetched. "
            "Save the schema, and give that file to --contract."
        )
    return package.parent / name
