"""Converts a file's cells to plain form, from the format that the recipe says they are in."""

import re
from collections.abc import Callable, Sequence

from scrubgym.recipes.columns import BoolSpec, ColumnSpec, DateSpec, NumberSpec
from scrubgym.tables import dates, numbers
from scrubgym.tables.table import Cell, Cells, cells_of
from scrubgym.tables.text import tidy

WITH_UNIT = re.compile(r"(?P<number>.*[0-9)]) ?(?P<unit>%|°?[^\W\d_]{1,12}(?:/[^\W\d_]+)?[²³]?)\.?")
_ABBREVIATIONS = {
    "ounce": "oz",
    "pound": "lb",
    "gram": "g",
    "kilogram": "kg",
    "kilo": "kg",
    "metre": "m",
    "meter": "m",
    "kilometre": "km",
    "kilometer": "km",
    "mile": "mi",
    "centimetre": "cm",
    "centimeter": "cm",
    "millimetre": "mm",
    "millimeter": "mm",
    "litre": "l",
    "liter": "l",
    "millilitre": "ml",
    "milliliter": "ml",
    "foot": "ft",
    "feet": "ft",
    "inch": "in",
    "inche": "in",
    "percent": "%",
    "hour": "h",
    "hr": "h",
    "minute": "min",
    "second": "s",
    "sec": "s",
    "year": "yr",
}
_GUARDED = re.compile(r'="(.*)"')


def mapped(cells: Cells, change: Callable[[str], Cell]) -> Cells:
    """Apply `change` to every cell that is not empty, calling it once for each distinct value."""
    values = cells.tolist()
    changed = {value: value and change(value) for value in set(values)}
    return cells_of(map(changed.__getitem__, values))


def plain_cells(cells: Cells, spec: ColumnSpec) -> Cells:
    """Convert cells to plain form. One in another format is left as it is, and breaks a rule."""
    if spec.trim:
        cells = mapped(cells, lambda cell: trimmed(cell) or None)
    if spec.empty_as:
        cells = mapped(cells, lambda cell: None if cell in spec.empty_as else cell)
    match spec:
        case NumberSpec(type="int", written_as=written, unit=unit):
            return mapped(cells, lambda c: _whole(read_number(c, written, unit)) or c)
        case NumberSpec(written_as=written, unit=unit):
            return mapped(cells, lambda cell: read_number(cell, written, unit) or cell)
        case DateSpec(written_as=layouts, type=kind) if layouts:
            return mapped(cells, lambda cell: read_date(cell, layouts, kind) or cell)
        case BoolSpec(written_as=(true, false)):
            return mapped(cells, lambda cell: {true: "true", false: "false"}.get(cell, cell))
    return cells


def _whole(number: str | None) -> str | None:
    """Strip a `.0`, since pandas saves an integer column that has a gap as 1.0, 2.0."""
    return number.removesuffix(".0") if number and numbers.NUMBER.fullmatch(number) else None


def trimmed(cell: str) -> str:
    """Remove stray whitespace, and the `="007"` that stops a spreadsheet from reading a number."""
    return tidy(guarded[1] if (guarded := _GUARDED.fullmatch(cell)) else cell)


def same_unit(unit: str) -> str:
    """Normalize a unit, so that `KG`, `kgs` and `kilograms` become `kg`.

    A single letter keeps its case, since `m` is not `M`.
    """
    singular = unit if len(unit) == 1 else unit.lower().removesuffix("s" * (len(unit) > 2))
    return _ABBREVIATIONS.get(singular, singular)


def read_number(cell: str, written: str | None, unit: str | None) -> str | None:
    if (
        unit
        and (match := WITH_UNIT.fullmatch(cell))
        and same_unit(match["unit"]) == same_unit(unit)
    ):
        cell = match["number"]
    if written is None or cell != cell.strip():
        return numbers.expanded(cell)
    scientific = numbers.expanded(cell.replace(written[-2], ".")) if "e" in cell.lower() else ""
    signed = f"-{cell[:-1]}" if cell.endswith("-") else cell.removeprefix("+")
    plain = numbers.parse_number(signed, written[-2])
    return plain or (scientific if numbers.NUMBER.fullmatch(scientific) else None)


def read_date(cell: str, layouts: Sequence[str], kind: str) -> str | None:
    moment = dates.read_any(cell, layouts)
    if moment is None:
        return None
    text = dates.plain(moment)
    return text[: len("YYYY-MM-DD")] if kind == "date" else text
