"""Infers the type and the rules of each column of a user's table from its values."""

import re
from collections import Counter
from dataclasses import replace

import numpy as np

from scrubgym.drafting.labels import PLACEHOLDER_CONVENTION_SHARE, as_labels
from scrubgym.drafting.outline import Outline, Profile, ReadingOptions
from scrubgym.drafting.placeholders import empty_markers, without
from scrubgym.drafting.quantities import Counts, Typed, as_dates, as_numbers, with_shared_formats
from scrubgym.drafting.text import SpecKeys
from scrubgym.seeds.sources import firsts
from scrubgym.seeds.spellings import mapped, trimmed
from scrubgym.tables import patterns
from scrubgym.tables.columns import Column
from scrubgym.tables.table import Mask, Table, is_null
from scrubgym.tables.text import NOT_PLAIN, PLACEHOLDERS, looks_blank, tidy

_PADDING_CONVENTION_SHARE = 0.2
"""From this share of a column up, padding is a convention and not a fault."""
_MAX_LETTER_CODE_LENGTH = 5
_FIRST_ROWS = 20
_DIGIT = re.compile("[0-9]")
_TOTAL = re.compile(r"(?:grand |sub-?)?(?:total|totals|sum|summe|gesamt):?", re.IGNORECASE)


def profile_table(outline: Outline, reading: ReadingOptions) -> None:
    """Profile each column, ignoring rows of totals, units, footnotes and repeated headers."""
    table = outline.stored.table
    if reading.purpose != "pair":
        table = table.take(firsts(table))
        if 0 < (stray := _stray_rows(table)).sum() <= max(2, len(table) // 20) < len(table):
            table = table.take(~stray)
    outline.records = table
    outline.profiles = {name: _profile(table, name, reading) for name in table.columns}
    markers = {} if reading.purpose == "pair" else empty_markers(outline, table, reading)
    for name, given in outline.empty_as.items():
        markers[name] = list(dict.fromkeys([*markers.get(name, ()), *given]))
    for name, tokens in markers.items():
        table = table.with_cells({name: without(tokens, table[name], outline.profiles[name])})
        outline.profiles[name] = _profile(table, name, reading)
    _follow_neighbours(outline, table, reading)
    for name, tokens in markers.items():
        keys = outline.profiles[name].keys
        keys["empty_as"] = sorted([*keys.get("empty_as", ()), *tokens])
    outline.dropped = dict.fromkeys(outline.stored.binary, "it holds blobs")
    for name, found in list(outline.profiles.items()) if reading.purpose == "tasks" else ():
        filled = len(table) * (1 - found.keys.get("nullable", 0))
        if len(table) and not np.count_nonzero(table[name]):
            outline.drop(name, "it is empty")
        elif np.count_nonzero(found.valid) < filled / 2:
            outline.drop(name, "most of its text has HTML entities or mis-decoded characters")


def _follow_neighbours(outline: Outline, table: Table, reading: ReadingOptions) -> None:
    """Parse ambiguous columns with the date order and decimal mark of the other columns."""
    style = with_shared_formats((found.keys for found in outline.profiles.values()), reading)
    # Spreadsheets split at semicolons where the comma is the decimal mark.
    by_delimiter = style.decimal is None and outline.stored.options.separator == ";"
    style = replace(style, decimal="comma") if by_delimiter else style
    if style == reading or reading.purpose == "pair":
        return
    for name, found in outline.profiles.items():
        in_thousands = style.decimal == "comma" and found.keys.get("decimals") == len("000")
        if in_thousands or (found.doubt and found.type == "text"):
            settled = _profile(table, name, style)
            if settled.keys != found.keys:
                option = "--decimal" if settled.type in ("int", "float") else "--dates"
                reason = "follows the other columns"
                if by_delimiter and option == "--decimal":
                    reason = "takes a decimal comma, as files with semicolons do"
                settled.remark = f"it has two readings, and {reason}; {option} overrules that"
                settled.doubt = True
                outline.profiles[name] = settled


def _stray_rows(table: Table) -> Mask:
    filled = np.sum([~is_null(cells) for cells in table.columns.values()], axis=0)
    headers = np.sum([cells == name for name, cells in table.columns.items()], axis=0)
    stray: Mask = (2 * headers > len(table.columns)) | ((filled <= 1) & (len(table.columns) > 2))
    for cells in list(table.columns.values())[:2]:
        stray |= ~is_null(mapped(cells, lambda cell: cell if _TOTAL.fullmatch(cell) else None))
    stray[:1] |= _starts_with_units(table)
    return stray


def _starts_with_units(table: Table) -> bool:
    """Whether the first row has no digit in any of the columns whose other rows have digits."""
    digits = [
        [bool(cell and _DIGIT.search(cell)) for cell in cells[:_FIRST_ROWS].tolist()]
        for cells in table.columns.values()
    ]
    heads = [column[0] for column in digits if 2 * sum(column) > _FIRST_ROWS]
    return len(heads) > 1 and not any(heads)


def _profile(table: Table, name: str, reading: ReadingOptions) -> Profile:
    cells = table[name]
    counts = Counter[str](filter(None, cells.tolist()))
    conventions, remarks = dict[str, object](), []
    literal = reading.purpose == "pair"
    padded = sum(count for value, count in counts.items() if trimmed(value) != value)
    if not literal and padded and padded >= _PADDING_CONVENTION_SHARE * counts.total():
        cells = mapped(cells, lambda cell: trimmed(cell) or None)
        counts, conventions["trim"] = Counter[str](filter(None, cells.tolist())), True
        remarks.append(f"{padded:,} of its cells are padded, so all are trimmed")

    blanks = Counter({v: n for v, n in counts.items() if len(v) < 11 and looks_blank(v)})
    values = counts if literal else counts - blanks
    typed = values and (
        _booleans(values, literal) or as_dates(name, values, reading) or as_numbers(values, reading)
    )
    if not (typed and typed.plain):
        # In a text column, `NA` and `None` may be real values.
        blanks = Counter({value: n for value, n in blanks.items() if value in PLACEHOLDERS})
        typed = typed or as_labels(table, name, counts, reading) or Typed(as_text(counts, reading))
        blanks -= Counter({label: counts[label] for label in typed.plain})
    remarks += filter(None, [typed.doubt])
    if not literal and blanks.total() >= max(1, PLACEHOLDER_CONVENTION_SHARE * counts.total()):
        conventions["empty_as"] = sorted(blanks)
        remarks.append(f"{blanks.total():,} cells such as {min(blanks)!r} are read as empty")
        counts -= blanks

    keys: SpecKeys = typed.keys | conventions
    if empty := len(cells) - counts.total():
        keys["nullable"] = empty_share(empty, len(cells))
    text = Column(name, "text", pattern=keys.get("pattern"), case=keys.get("case"))
    valid = mapped(cells, typed.plain.get if typed.plain else lambda v: v * text.admits(v) or None)
    return Profile(keys, valid, "; ".join(remarks) or None, doubt=bool(remarks))


def empty_share(empty: int, rows: int) -> float:
    """Return a column's `nullable`, which is never 0 or 1."""
    return min(0.999, max(0.001, round(empty / rows, 3)))


def _booleans(counts: Counts, literal: bool) -> Typed | None:
    plain = {value: value.lower() for value in counts} if len(counts) == 2 else {}
    if set(plain.values()) != {"true", "false"}:
        return None
    if set(plain) == {"true", "false"}:
        return Typed({"type": "bool"}, plain)
    written = sorted(plain, key=plain.__getitem__, reverse=True)
    return None if literal else Typed({"type": "bool", "written_as": written}, plain)


def as_text(counts: Counts, reading: ReadingOptions) -> SpecKeys:
    if reading.purpose != "pair":
        counts = Counter(
            {v: n for v, n in counts.items() if v == tidy(v) and v not in PLACEHOLDERS}
        )
    elif any(map(NOT_PLAIN.search, counts)):
        return {"type": "text"}
    least = max(1, reading.min_rule_share * counts.total())
    shapes = Counter[str]()
    for value, count in counts.items():
        shapes[patterns.shape(value) if value.isascii() and len(value) < 60 else ""] += count
    for shape, count in shapes.most_common(1):
        in_capitals = set(shape) == {"A"} and len(shape) <= _MAX_LETTER_CODE_LENGTH
        if count >= least and ("9" in shape or (in_capitals and len(counts) >= 10)):
            return {"type": "text", "pattern": patterns.pattern_for(shape)}
    for case, is_in_case in (("lower", str.islower), ("upper", str.isupper)):
        if sum(count for value, count in counts.items() if is_in_case(value)) >= least:
            return {"type": "text", "case": case}
    return {"type": "text"}
