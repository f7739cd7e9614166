"""What each column of a user's table is, as far as its values show."""

import re
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from decimal import Decimal
from typing import Any

from scrubgym.model.tables import dates, discovery, numbers
from scrubgym.model.tables.columns import BOOLEANS
from scrubgym.model.tables.table import Cells
from scrubgym.model.tables.text import fold, tidy

_NEARLY_ALL = 0.95
"""The share of a column's values that must be of a type. Rows with the others are left out."""
_MOST_LABELS = 30
_FEWEST_ROWS_PER_LABEL = 8

# No leading zero or 16th digit: `007` and long ids are codes, not numbers.
_QUANTITY = re.compile(r"-?(?:0|[1-9][0-9]{0,14})(?:\.[0-9]{1,15})?")
_PADDED = re.compile(r"0[0-9]+")
_DATE_FORMATS = ("%Y-%m-%d", *(f for f in dates.CLEAR_FORMATS if f != "%Y%m%d"), "%d %B %Y")
_TIME_FORMATS = ("", " %H:%M:%S", "T%H:%M:%S", " %H:%M", "T%H:%M:%SZ")


@dataclass
class Profile:
    """A column's declaration, in the recipe's own keys."""

    declared: dict[str, Any]
    doubt: str | None = None
    """Where the values have two readings, so the column was left as text."""
    plain: dict[str, str] = field(default_factory=dict)
    """The plain form of each value that is of the column's type."""


def profile(cells: Cells) -> Profile:
    counts = Counter[str](filter(None, cells.tolist()))
    found = _booleans(counts) or _dates(counts) or _numbers(counts) or _labels(counts)
    found = found or _text(cells)
    if empty := len(cells) - counts.total():
        found.declared["nullable"] = min(0.999, max(0.001, round(empty / len(cells), 3)))
    return found


def _readable(counts: Counter[str], read: Callable[[str], str | None]) -> dict[str, str]:
    """Each value's reading, if nearly all have one. It gives up as soon as too many have none."""
    readings, misses = {}, counts.total() * (1 - _NEARLY_ALL)
    for value, count in counts.items():
        if (reading := read(value)) is not None:
            readings[value] = reading
        elif (misses := misses - count) < 0:
            return {}
    return readings


def _booleans(counts: Counter[str]) -> Profile | None:
    return Profile({"type": "bool"}) if set(counts) == set(BOOLEANS) else None


def _dates(counts: Counter[str]) -> Profile | None:
    def read_as(layout: str) -> dict[str, str]:
        iso = dates.ISO_FORMATS["datetime" if "%H" in layout else "date"]
        return _readable(
            counts, lambda v: dates.write(m, iso) if (m := dates.read(v, layout)) else None
        )

    either_way = [
        layout.replace("/", mark)
        for mark in "/-"
        for layout in (dates.DAY_FIRST, dates.MONTH_FIRST)
    ]
    layouts = [day + time for day in (*_DATE_FORMATS, *either_way) for time in _TIME_FORMATS]
    readings = sorted(((read_as(layout), layout) for layout in layouts), key=lambda r: -len(r[0]))
    (plain, layout), (rival, other) = readings[:2]
    if not plain:
        return None
    kind = "datetime" if "%H" in layout else "date"
    if len(rival) == len(plain) and rival != plain:
        return _in_doubt(kind, next(iter(plain)), [layout, other])
    declared = {"type": kind, "min": min(plain.values()), "max": max(plain.values())}
    written = {} if layout == dates.ISO_FORMATS[kind] else {"written_as": layout}
    return Profile(declared | written, plain=plain)


def _numbers(counts: Counter[str]) -> Profile | None:
    if any(map(_PADDED.fullmatch, counts)):
        return None

    def read_as(decimal: str | None) -> dict[str, str]:
        def read(value: str) -> str | None:
            dressed = decimal and value == value.strip()
            plain = numbers.undress(value, decimal) if dressed else numbers.expanded(value)
            return plain if plain and _QUANTITY.fullmatch(plain) else None

        return _readable(counts, read)

    bare, point, comma = read_as(None), read_as("."), read_as(",")
    written = None
    if len(bare) < len(point) == len(comma) and point != comma:
        example = next(value for value in point if point[value] != comma.get(value))
        return _in_doubt("float", example, ["1,234.5", "1.234,5"])
    if len(bare) < max(len(point), len(comma)):
        bare, written = (point, "1,234.5") if len(point) >= len(comma) else (comma, "1.234,5")
    if not bare:
        return None
    values, decimals = (
        list(map(Decimal, bare.values())),
        max(map(numbers.decimals_in, bare.values())),
    )
    declared = {"type": "float" if decimals else "int", "min": min(values), "max": max(values)}
    extras = {"decimals": decimals, "written_as": written}
    return Profile(declared | {key: value for key, value in extras.items() if value}, plain=bare)


def _labels(counts: Counter[str]) -> Profile | None:
    """Of spellings that differ in whitespace or case alone, the commonest is the label."""
    labels: dict[str, str] = {}
    for value, _ in counts.most_common():
        if tidy(value) and len(value) <= 100:
            labels.setdefault(fold(value), tidy(value))
    covered = sum(counts[label] for label in labels.values())
    few = 0 < len(labels) <= min(_MOST_LABELS, counts.total() // _FEWEST_ROWS_PER_LABEL)
    if not few or covered < _NEARLY_ALL * counts.total():
        return None
    return Profile({"type": "choice", "values": list(labels.values())})


def _text(cells: Cells) -> Profile:
    pattern = discovery.pattern_in(cells, share=1)
    case = None if pattern else discovery.case_in(cells, share=1)
    extras = {"pattern": pattern if len(pattern or "") < 200 else None, "case": case}
    return Profile({"type": "text"} | {key: value for key, value in extras.items() if value})


def _in_doubt(kind: str, example: str, readings: Sequence[str]) -> Profile:
    choices = " or ".join(f'"{reading}"' for reading in readings)
    doubt = f"{example!r} has two readings; set type: {kind} and written_as: {choices}"
    return Profile({"type": "text"}, doubt)
