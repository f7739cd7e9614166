"""A value and its schema, built together so that the two cannot disagree."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from decimal import Decimal
from typing import Any

from scrubgym.documents.values import JsonValue
from scrubgym.tables.columns import Column
from scrubgym.tables.table import Cell

_OTHER_CASE = {"lower": "^[^A-Z]*$", "upper": "^[^a-z]*$"}


@dataclass(frozen=True)
class Subdocument:
    value: JsonValue
    schema: Mapping[str, JsonValue]
    required: bool = True

    def optional(self) -> "Subdocument":
        return replace(self, required=False)


def typed(value: JsonValue, type_: str, **keywords: Any) -> Subdocument:
    return Subdocument(value, {"type": type_, **keywords})


def constant(value: JsonValue) -> Subdocument:
    return Subdocument(value, {"const": value})


def object_of(members: Mapping[str, Subdocument]) -> Subdocument:
    return typed(
        {key: part.value for key, part in members.items()},
        "object",
        properties={key: part.schema for key, part in members.items()},
        required=[key for key, part in members.items() if part.required],
        additionalProperties=False,
    )


def array_of(items: Sequence[Subdocument]) -> Subdocument:
    """Return an array of these items, which must all have the same schema."""
    return typed([item.value for item in items], "array", items=items[0].schema, minItems=1)


def cell_of(column: Column, cell: Cell) -> Subdocument:
    """Convert a table's cell, with its column's rules as JSON Schema keywords."""
    schema = _keywords(column)
    if column.nullable:
        schema["type"] = [schema["type"], "null"]
        schema |= {"enum": [*schema["enum"], None]} if "enum" in schema else {}
    return Subdocument(None if cell is None else _value(column, cell), schema, not column.nullable)


def _value(column: Column, cell: str) -> JsonValue:
    if column.is_number:
        number = Decimal(column.canonical(cell) or cell)
        return number if column.places else int(number)
    if column.type == "datetime" and not column.zoned:
        return f"{cell.replace(' ', 'T')}Z"
    return cell == "true" if column.type == "bool" else cell


def _keywords(column: Column) -> dict[str, JsonValue]:
    keywords: dict[str, JsonValue]
    if column.is_number:
        keywords = {
            "type": "number" if column.places else "integer",
            "minimum": None if column.min is None else Decimal(str(column.min)),
            "maximum": None if column.max is None else Decimal(str(column.max)),
            "multipleOf": Decimal(1).scaleb(-column.places) if column.places else None,
            "description": column.unit and f"In {column.unit}.",
        }
    elif column.is_date:
        keywords = {"type": "string", "format": "date" if column.type == "date" else "date-time"}
    elif column.type == "bool":
        keywords = {"type": "boolean"}
    else:
        pattern = (
            f"^(?:{column.pattern})$" if column.pattern else _OTHER_CASE.get(column.case or "")
        )
        keywords = {
            "type": "string",
            "enum": column.values and [*column.values],
            "pattern": pattern,
        }
    return {keyword: value for keyword, value in keywords.items() if value is not None}
