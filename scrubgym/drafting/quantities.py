"""Infers whether a column holds dates or numbers, and in which format.

Each is decided for the whole column, never cell by cell.
"""

import re
from collections import Counter
from collections.abc import Callable, Collection, Iterable, Sequence
from dataclasses import dataclass, field, replace
from decimal import Decimal
from functools import partial
from itertools import islice
from statistics import median

from scrubgym.drafting.formats import DateOrder, DecimalMark
from scrubgym.drafting.headers import words_of
from scrubgym.drafting.outline import ReadingOptions
from scrubgym.drafting.text import SpecKeys
from scrubgym.seeds.spellings import WITH_UNIT, read_date, read_number, same_unit
from scrubgym.tables import dates, numbers

Counts = Counter[str]

# A leading zero or a 16th digit is refused, since `007` and long ids are codes, not numbers.
_QUANTITY = re.compile(r"[+-]?(?:0|[1-9][0-9]{0,14})(?:\.[0-9]{1,40})?")
_PADDED = re.compile(r"0[0-9]+")
_MAX_DECIMALS = _DIGITS_OF_A_DOUBLE = 15
_DIGITS_OF_A_BOUND = 25
_MARKS = {"point": "1,234.5", "comma": "1.234,5"}
_CURRENCY = re.compile(f"[{numbers.CURRENCY_SIGNS}]|USD|EUR|GBP|JPY|CHF")
_NOT_A_UNIT = re.compile("[A-Z]|k|bn|mn|st|nd|rd|th|[ap]m|[AP]M|USD|EUR|GBP|JPY|CHF")

_DAY_FIRST_TO_MONTH_FIRST = {
    f"%d{mark}%m{mark}{year}": f"%m{mark}%d{mark}{year}" for mark in "/-" for year in ("%Y", "%y")
}
_ORDERS: dict[DateOrder, set[str]] = {
    "day-first": set(_DAY_FIRST_TO_MONTH_FIRST),
    "month-first": set(_DAY_FIRST_TO_MONTH_FIRST.values()),
}
_DAYS = (
    *("%Y-%m-%d", "%Y/%m/%d", "%Y.%m.%d", "%d.%m.%Y", "%d %b %Y", "%d-%b-%Y", "%d-%b-%y"),
    *(
        "%d %B %Y",
        "%b %d, %Y",
        "%B %d, %Y",
        "%b %d %Y",
        *_DAY_FIRST_TO_MONTH_FIRST,
        *_DAY_FIRST_TO_MONTH_FIRST.values(),
    ),
)
_TIMES = (
    *("", " %H:%M:%S", "T%H:%M:%S", " %H:%M", "T%H:%M", " %I:%M %p", " %I:%M:%S %p"),
    *(" %H:%M:%S.000", "T%H:%M:%S%z", "T%H:%M:%S.000%z", "T%H:%M%z", " %H:%M:%S%z", " %H:%M:%S %z"),
)
_ONLY_IF_NAMED = ("%Y%m%d", dates.AS_SERIAL, "%d.%m.%y")
"""Other values look like these formats, so they are tried only if the header suggests a date."""
_DATE_WORDS = {"date", "day", "datum", "fecha", "dob", "dt", "on", "at", "created", "updated"}
_SAMPLE = 60
_CONVENTION_SHARE = 0.2
_LIKELY_YEARS = ("1920", "2100")


@dataclass(frozen=True)
class Typed:
    keys: SpecKeys
    plain: dict[str, str] = field(default_factory=dict)
    """The plain form of each value that is of the type."""
    doubt: str | None = None


def as_dates(name: str, counts: Counts, reading: ReadingOptions) -> Typed | None:
    named = not _DATE_WORDS.isdisjoint(words_of(name))
    sample = list(islice(counts, 0, None, max(1, len(counts) // _SAMPLE)))
    layouts = [day + time for day in _DAYS for time in _TIMES] + list(_ONLY_IF_NAMED * named)
    if reading.purpose == "pair":
        layouts = list(dates.ISO_FORMATS.values())
    layouts = [layout for layout in layouts if any(dates.read(v, layout) for v in sample)]

    chosen: list[str] = []
    plain: dict[str, str] = {}
    readings = {
        layout: {v: moment for v in counts if (moment := read_date(v, [layout], "datetime"))}
        for layout in layouts
        if reading.purpose == "pair" or _mostly_dates(sample, layouts)
    }
    for layout in sorted(readings, key=lambda layout: -_covered(counts, readings[layout])):
        found, rival = readings[layout], readings.get(twin := _other_order(layout), {})
        if twin in chosen or found.keys() <= plain.keys():
            continue
        if chosen and ("%z" in layout) != ("%z" in chosen[0]):
            continue  # A time without a zone cannot be compared with one that has a zone.
        if found.keys() == rival.keys() and found != rival:
            if reading.dates is None and not chosen:
                example = next(value for value in found if found[value] != rival[value])
                options = "--dates day-first or --dates month-first"
                return _in_doubt("every date fits both orders", example, options)
            if reading.dates is None or layout[:8] not in _ORDERS[reading.dates]:
                continue
        chosen.append(layout)
        plain = found | plain
        if reading.purpose == "pair":
            break
    if not plain or _covered(counts, plain) < reading.min_type_share * counts.total():
        return None
    return _dated(chosen, plain, reading)


def _mostly_dates(sample: Sequence[str], layouts: Sequence[str]) -> bool:
    return 2 * sum(dates.read_any(value, layouts) is not None for value in sample) >= len(sample)


def _other_order(layout: str) -> str:
    pairs = _DAY_FIRST_TO_MONTH_FIRST | {
        month: day for day, month in _DAY_FIRST_TO_MONTH_FIRST.items()
    }
    return pairs[layout[:8]] + layout[8:] if layout[:8] in pairs else ""


def _dated(layouts: list[str], plain: dict[str, str], reading: ReadingOptions) -> Typed | None:
    has_time = any(not moment.endswith("00:00:00") for moment in plain.values())
    kind = "datetime" if has_time or (reading.purpose == "pair" and "%H" in layouts[0]) else "date"
    if kind == "date":
        plain = {value: moment[: len("YYYY-MM-DD")] for value, moment in plain.items()}
    plain = {value: moment for value, moment in plain.items() if moment >= "1000"}
    if not plain or (reading.purpose == "pair" and any(v != plain[v] for v in plain)):
        return None
    keys = date_keys(kind, plain.values())
    if layouts[0] in _ONLY_IF_NAMED and not (
        _LIKELY_YEARS[0] < keys["min"] <= keys["max"] < _LIKELY_YEARS[1]
    ):
        return None
    if any(value != moment for value, moment in plain.items()):
        keys["written_as"] = layouts[0] if len(layouts) == 1 else layouts
    doubt = None
    if dates.AS_SERIAL in layouts:
        doubt = "its numbers are read as a spreadsheet's day counts"
    elif any("%y" in layout for layout in layouts):
        doubt = "its two-digit years are read as 1969 to 2068"
    return Typed(keys, plain, doubt)


def date_keys(kind: str, plain: Collection[str]) -> SpecKeys:
    """Return the type, the range and any zone of these dates or times."""
    clocks = list(map(dates.on_its_clock, plain))
    keys: SpecKeys = {"type": kind, "min": min(clocks), "max": max(clocks)}
    zones = Counter(filter(None, (moment[len(keys["min"]) :] for moment in plain)))
    return keys | ({"zone": zones.most_common(1)[0][0]} if zones else {})


def as_numbers(counts: Counts, reading: ReadingOptions) -> Typed | None:
    if any(map(_PADDED.fullmatch, counts)):
        return None
    if reading.purpose == "pair":
        return (
            _numbered({v: v for v in counts}, {}) if all(map(_QUANTITY.fullmatch, counts)) else None
        )
    unit = _unit_of(counts, reading)
    found = _readable(counts, partial(read_number, written=None, unit=unit), reading)
    written = None
    if len(found) < len(counts) and len(set(_CURRENCY.findall("".join(counts)))) <= 1:
        point, comma = (
            _readable(counts, partial(read_number, written=mark, unit=unit), reading)
            for mark in _MARKS.values()
        )
        covers = _covered(counts, point), _covered(counts, comma)
        # Among plain numbers, a few such as `2,2` are as likely to be lists as decimals.
        rare = covers[0] < covers[1] < _covered(counts, found) + _CONVENTION_SHARE * counts.total()
        if max(covers) > _covered(counts, found) and not (rare and reading.decimal != "comma"):
            mark = "point" if covers[0] >= covers[1] else "comma"
            if covers[0] == covers[1] and point != comma:
                if reading.decimal is None:
                    example = next(value for value in point if point[value] != comma.get(value))
                    options = "--decimal point or --decimal comma"
                    return _in_doubt("every number fits both marks", example, options)
                mark = reading.decimal
            found, written = point if mark == "point" else comma, _MARKS[mark]
    elif reading.decimal == "comma" and any("." in value for value in found):
        comma = _readable(counts, partial(read_number, written=_MARKS["comma"], unit=unit), reading)
        found, written = (comma, _MARKS["comma"]) if len(comma) == len(found) else (found, None)
    if all(plain.endswith(".0") or "." not in plain for plain in found.values()):
        found = {value: plain.removesuffix(".0") for value, plain in found.items()}
    return _numbered(found, {"unit": unit, "written_as": written}) if found else None


def _numbered(plain: dict[str, str], spelling: SpecKeys) -> Typed:
    return Typed(number_keys(plain.values()) | {k: v for k, v in spelling.items() if v}, plain)


def number_keys(plain: Collection[str]) -> SpecKeys:
    """Return the type, the range and the decimals of these numbers."""
    low, high = (end(map(Decimal, plain)) for end in (min, max))
    room = _DIGITS_OF_A_BOUND - max(-low, high).adjusted()
    decimals = min(_MAX_DECIMALS, room, max(map(_significant_decimals, plain)))
    low, high = (Decimal(numbers.write(end, decimals)).normalize() + 0 for end in (low, high))
    keys = {"type": "float" if decimals else "int", "min": low, "max": high}
    return keys | ({"decimals": decimals} if decimals else {})


def _significant_decimals(number: str) -> int:
    """Count a number's decimals, ignoring float noise, so that 0.30000000000000004 has one."""
    if "." not in number or len(number.replace(".", "").lstrip("-0")) <= _DIGITS_OF_A_DOUBLE:
        return numbers.decimals_in(number)
    rounded = Decimal(f"{float(number):.{_DIGITS_OF_A_DOUBLE}g}")
    return max(1, numbers.decimals_in(f"{rounded:f}"))


def _unit_of(counts: Counts, reading: ReadingOptions) -> str | None:
    """Return the commonest unit suffix, if dropping it cannot change what a number means."""
    sample = list(islice(counts, 0, None, max(1, len(counts) // 500)))
    matches = {value: match for value in sample if (match := WITH_UNIT.fullmatch(value))}
    units = Counter[str]()
    for value, match in matches.items():
        units[match["unit"]] += counts[value]
    if 20 * units.total() < sum(counts[value] for value in sample):
        return None
    ((unit, _),) = units.most_common(1)
    suffixed = [m["number"] for m in matches.values() if same_unit(m["unit"]) == same_unit(unit)]
    sizes = [float(number) for number in map(numbers.parse_number, suffixed) if number]
    bare = [float(value) for value in sample if _QUANTITY.fullmatch(value)]
    if _NOT_A_UNIT.fullmatch(unit) or not sizes:
        return None
    if bare:  # Suffixed and bare numbers may be on different scales, as 5% and 0.05 are.
        return unit if min(bare) <= median(sizes) <= max(bare) else None
    # In a table to be cleaned, a unit that is nearly always spelt one way is not a fault.
    conventional = units[unit] >= reading.min_type_share * units.total()
    return None if reading.purpose == "cleaning" and conventional else unit


def with_shared_formats(columns: Iterable[SpecKeys], reading: ReadingOptions) -> ReadingOptions:
    """Return the options with the date order and the decimal mark that these columns agree on."""
    orders, marks = set[DateOrder](), set[DecimalMark]()
    for keys in columns:
        written = keys.get("written_as", [])
        for layout in [written] if isinstance(written, str) else written:
            orders.update(order for order, days in _ORDERS.items() if layout[:8] in days)
        if keys["type"] == "float" and written == _MARKS["comma"]:
            marks.add("comma")
        elif keys["type"] == "float" and keys["decimals"] != len("000"):
            marks.add("point")
    return replace(
        reading,
        dates=reading.dates or (orders.pop() if len(orders) == 1 else None),
        decimal=reading.decimal or (marks.pop() if len(marks) == 1 else None),
    )


def _readable(
    counts: Counts, read: Callable[[str], str | None], reading: ReadingOptions
) -> dict[str, str]:
    """Map each value to its plain number. Return an empty map as soon as too many do not parse."""
    readings, misses = {}, counts.total() * (1 - reading.min_type_share)
    for value, count in counts.items():
        if (plain := read(value)) and _QUANTITY.fullmatch(plain) and not plain.startswith("+"):
            readings[value] = plain
        elif (misses := misses - count) < 0:
            return {}
    return readings


def _covered(counts: Counts, readings: dict[str, str]) -> int:
    return sum(map(counts.__getitem__, readings))


def _in_doubt(why: str, example: str, options: str) -> Typed:
    doubt = f"it is left as text, because {why}, as {example!r} does; {options} settles it"
    return Typed({"type": "text"}, doubt=doubt)
