"""Reading and writing dates, in ISO format and in the other formats that people use.

`strftime` and `strptime` are avoided because their month names follow the process's locale.
"""

import re
from collections.abc import Iterable, Sequence
from datetime import UTC, datetime, timedelta, timezone
from functools import lru_cache

DATE = re.compile(r"[0-9]{4}-[0-9]{2}-[0-9]{2}")
DATETIME = re.compile(DATE.pattern + r" [0-9]{2}:[0-9]{2}:[0-9]{2}")
ZONE = re.compile(r"Z|[+-](?:[01][0-9]|2[0-3]):[0-5][0-9]")
ZONED = re.compile(rf"{DATETIME.pattern.replace(' ', 'T')}(?:{ZONE.pattern})")
_PLAIN = re.compile("|".join(form.pattern for form in (DATE, DATETIME, ZONED)))
ISO_FORMATS = {"date": "%Y-%m-%d", "datetime": "%Y-%m-%d %H:%M:%S"}
ZONED_FORMAT = "%Y-%m-%dT%H:%M:%S%z"

SERIAL_EPOCH = datetime(1899, 12, 30)
AS_SERIAL = "serial"
"""The format name for spreadsheet serial dates, which count days from `SERIAL_EPOCH`."""
SERIAL = re.compile(r"[0-9]{5}")

CLEAR_FORMATS = ("%Y/%m/%d", "%Y%m%d", "%d.%m.%Y", "%d %b %Y", "%d-%b-%Y", "%b %d, %Y", "%B %d, %Y")
DAY_FIRST, MONTH_FIRST = "%d/%m/%Y", "%m/%d/%Y"

_MONTHS = (
    *("January", "February", "March", "April", "May", "June"),
    *("July", "August", "September", "October", "November", "December"),
)
_MONTH_NUMBERS = {
    name.lower()[:length]: number for number, name in enumerate(_MONTHS, 1) for length in (3, 9)
}
_FIELDS = {
    "Y": "[0-9]{4}",
    "y": "[0-9]{2}",
    "p": "[AaPp][Mm]",
    "z": "Z|UTC|[+-](?:[01][0-9]|2[0-3])(?::?[0-5][0-9])?",
    "b": "[A-Za-z]{3}",
    "B": "[A-Za-z]{3,9}",
    **dict.fromkeys("mdHIMS", "[0-9]{1,2}"),
}
_DIRECTIVE = re.compile("%(.?)")
_FIRST_SHORT_YEAR = 1969


def check_format(layout: str) -> str:
    if layout == AS_SERIAL:
        return layout
    fields = _DIRECTIVE.findall(layout)
    if len(set(fields)) != len(fields) or not set(fields) <= set(_FIELDS):
        raise ValueError(f"{layout!r} may use %Y %y %m %d %b %B %H %I %p %M %S %z, once each")
    if not all(set(fields) & set(letters) for letters in ("Yy", "mbB", "d")):
        raise ValueError(f"{layout!r} needs a year, a month and a day")
    return layout


def with_time(layout: str, form: str) -> str:
    """Return a date's layout with the time that a column of this `Column.date_form` has."""
    return layout + {"datetime": " %H:%M:%S", "zoned": " %H:%M:%S%z"}.get(form, "")


def plain(moment: datetime) -> str:
    """Return a time as tables hold it. One that has a zone keeps it: `2013-01-01T14:00:00Z`."""
    return write(moment, ZONED_FORMAT if moment.tzinfo else ISO_FORMATS["datetime"])


def read_plain(cell: str | None) -> datetime | None:
    """Return the date or time in a cell, if it is written as tables hold one."""
    if cell is None or not _PLAIN.fullmatch(cell):
        return None
    try:
        return datetime.fromisoformat(cell)
    except ValueError:
        return None


def on_its_clock(cell: str) -> str:
    """Return a plain date or time without any zone, as a column's range is written."""
    return cell[: len("YYYY-MM-DD HH:MM:SS")].replace("T", " ")


def _zone(text: str | None) -> timezone | None:
    if text is None or text in ("Z", "UTC"):
        return UTC if text else None
    ahead = timedelta(hours=int(text[1:3]), minutes=int(text[3:].lstrip(":") or 0))
    return timezone(-ahead if text.startswith("-") else ahead)


def write(moment: datetime, layout: str) -> str:
    month = _MONTHS[moment.month - 1]
    numbers = (moment.month, moment.day, moment.hour, moment.minute, moment.second)
    fields = {letter: f"{number:02}" for letter, number in zip("mdHMS", numbers, strict=True)}
    fields |= {"Y": f"{moment.year:04}", "b": month[:3], "B": month}
    fields["z"] = moment.isoformat(timespec="seconds")[19:].replace("+00:00", "Z")
    return _DIRECTIVE.sub(lambda match: fields[match[1]], layout)


@lru_cache(maxsize=256)
def _reader(layout: str) -> re.Pattern[str]:
    def field(match: re.Match[str]) -> str:
        # A field with no separator beside it must be zero-padded, or 2024111 would be ambiguous.
        packed = layout[: match.start()][-2:-1] == "%" or re.match("%[^z]", layout[match.end() :])
        digits = _FIELDS[match[1]].replace("1,2", "2") if packed else _FIELDS[match[1]]
        return f"(?P<{match[1]}>{digits})"

    pieces, position = [], 0
    for match in _DIRECTIVE.finditer(layout):
        pieces += [re.escape(layout[position : match.start()]), field(match)]
        position = match.end()
    return re.compile("".join(pieces) + re.escape(layout[position:]))


def read(text: str, layout: str) -> datetime | None:
    if layout == AS_SERIAL:
        return from_serial(text)
    match = _reader(layout).fullmatch(text)
    if match is None:
        return None
    fields = match.groupdict()
    name = fields.get("b") or fields.get("B")
    month = _MONTH_NUMBERS.get(name.lower(), 0) if name else int(fields["m"])
    hour, minute, second = (int(fields.get(letter, 0)) for letter in "HMS")
    if "I" in fields:
        hour = int(fields["I"]) % 12 + 12 * (fields.get("p", "").lower() == "pm")
    year = int(fields.get("Y") or _FIRST_SHORT_YEAR + (int(fields["y"]) - _FIRST_SHORT_YEAR) % 100)
    try:
        return datetime(
            year, month, int(fields["d"]), hour, minute, second, 0, _zone(fields.get("z"))
        )
    except ValueError:
        return None


def read_any(text: str, layouts: Iterable[str]) -> datetime | None:
    return next(filter(None, (read(text, layout) for layout in layouts)), None)


def formats_in(texts: Sequence[str], form: str) -> list[str]:
    """Return the known formats that these texts use unambiguously.

    Day-first or month-first is decided for the whole column, never cell by cell.
    """

    def readable(layout: str) -> set[str]:
        return {text for text in texts if read(text, with_time(layout, form))}

    found = [layout for layout in ("%Y-%m-%d", *CLEAR_FORMATS) if readable(layout)]
    day_first, month_first = readable(DAY_FIRST), readable(MONTH_FIRST)
    if day_first > month_first:
        found.append(DAY_FIRST)
    elif month_first > day_first:
        found.append(MONTH_FIRST)
    return [with_time(layout, form) for layout in found]


def from_serial(text: str) -> datetime | None:
    return SERIAL_EPOCH + timedelta(days=int(text)) if SERIAL.fullmatch(text) else None
