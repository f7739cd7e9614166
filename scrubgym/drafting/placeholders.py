"""Decides which texts stand for an empty cell. Each means the same in every column of a table."""

from collections.abc import Collection, Iterator
from itertools import islice

from scrubgym.drafting.labels import are_codes
from scrubgym.drafting.outline import Outline, Profile, ReadingOptions
from scrubgym.seeds.spellings import mapped, trimmed
from scrubgym.tables.table import Cells, Table
from scrubgym.tables.text import PLACEHOLDERS, listed

_ALSO_WORDS = ("NA", "None", "na", "none", "nan", "NAN", "Null")
"""These may be real values, so numbers or dates beside them must show that they are not."""
_SAMPLE = 500


def empty_markers(outline: Outline, table: Table, reading: ReadingOptions) -> dict[str, list[str]]:
    """Return, for each column that has any, the texts that the table writes for an empty cell.

    `outline` has the profile of each column taken alone, and gets the notes.
    """
    values = {name: _values(cells, outline.profiles[name]) for name, cells in table.columns.items()}
    markers: dict[str, list[str]] = {}
    for token in (*PLACEHOLDERS, *_ALSO_WORDS):
        holders = {name: outline.profiles[name] for name in values if token in values[name]}
        codes = [name for name in holders if token == "NA" and _has_codes(values[name])]
        if not _is_marker(token, holders.values(), is_code=bool(codes)):
            continue
        # Nobody reviews a cleaning's rules, so there a code such as Namibia's is never erased.
        names = [name for name in holders if name not in codes or reading.purpose == "tasks"]
        for name in names:
            markers.setdefault(name, []).append(token)
        outline.notes += _notes(token, names, codes)
    return markers


def without(markers: Collection[str], cells: Cells, found: Profile) -> Cells:
    read = trimmed if "trim" in found.keys else str
    return mapped(cells, lambda cell: None if read(cell) in markers else cell)


def _values(cells: Cells, found: Profile) -> Collection[str]:
    values = dict.fromkeys(filter(None, cells.tolist()))
    return dict.fromkeys(map(trimmed, values)) if "trim" in found.keys else values


def _has_codes(values: Collection[str]) -> bool:
    others = [value for value in islice(values, _SAMPLE) if value != "NA"]
    return are_codes(others) or any(len(v) == 2 and v.isalpha() and v.isupper() for v in others)


def _is_marker(token: str, holders: Collection[Profile], *, is_code: bool) -> bool:
    """A token that is rare and in one column alone is a fault there, and not a convention."""
    among_numbers = any(found.type not in ("text", "choice") for found in holders)
    if any(token in found.keys.get("empty_as", ()) for found in holders):
        return True
    if len(holders) > 1 and among_numbers:
        return True
    return token == "NA" and bool(holders) and not (among_numbers or is_code)


def _notes(token: str, names: list[str], codes: list[str]) -> Iterator[str]:
    if names:
        yield f"{token!r} is read as empty, in {listed(map(repr, names))}"
    for name in codes:
        if name in names:
            yield f"in {name!r}, {token!r} could be a code; if so, remove that column's `empty_as`"
        else:
            yield f"in {name!r}, {token!r} could be a code, so it is kept there"
