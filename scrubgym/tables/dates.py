"""Reading and writing dates, in ISO format and in the other formats that people use.

`strftime` and `strptime` are avoided because their month names follow the process's locale.
"""

import re
from collections.abc import Iterable, Sequence
from datetime import datetime, timedelta
from functools import lru_cache

DATE = re.compile(r"[0-9]{4}-[0-9]{2}-[0-9]{2}")
DATETIME = re.compile(DATE.pattern + r" [0-9]{2}:[0-9]{2}:[0-9]{2}")
ISO_FORMATS = {"date": "%Y-%m-%d", "datetime": "%Y-%m-%d %H:%M:%S"}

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
        raise ValueError(f"{layout!r} may use %Y %y %m %d %b %B %H %I %p %M %S, once each")
    if not all(set(fields) & set(letters) for letters in ("Yy", "mbB", "d")):
        raise ValueError(f"{layout!r} needs a year, a month and a day")
    return layout


def with_time(layout: str, column_type: str) -> str:
    return f"{layout} %H:%M:%S" if column_type == "datetime" else layout


def write(moment: datetime, layout: str) -> str:
    month = _MONTHS[moment.month - 1]
    numbers = (moment.month, moment.day, moment.hour, moment.minute, moment.second)
    fields = {letter: f"{number:02}" for letter, number in zip("mdHMS", numbers, strict=True)}
    fields |= {"Y": f"{moment.year:04}", "b": month[:3], "B": month}
    return _DIRECTIVE.sub(lambda match: fields[match[1]], layout)


@lru_cache(maxsize=256)
def _reader(layout: str) -> re.Pattern[str]:
    def field(match: re.Match[str]) -> str:
        # A field with no separator beside it must be zero-padded, or 2024111 would be ambiguous.
        packed = layout[: match.start()][-2:-1] == "%" or layout[match.end() :].startswith("%")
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
        return datetime(year, month, int(fields["d"]), hour, minute, second)
    except ValueError:
        return None


def read_any(text: str, layouts: Iterable[str]) -> datetime | None:
    return next(filter(None, (read(text, layout) for layout in layouts)), None)


def formats_in(texts: Sequence[str], column_type: str) -> list[str]:
    """Return the known formats that these texts use unambiguously.

    Day-first or month-first is decided for the whole column, never cell by cell.
    """

    def readable(layout: str) -> set[str]:
        return {text for text in texts if read(text, with_time(layout, column_type))}

    found = [layout for layout in ("%Y-%m-%d", *CLEAR_FORMATS) if readable(layout)]
    day_first, month_first = readable(DAY_FIRST), readable(MONTH_FIRST)
    if day_first > month_first:
        found.append(DAY_FIRST)
    elif month_first > day_first:
        found.append(MONTH_FIRST)
    return [with_time(layout, column_type) for layout in found]


def from_serial(text: str) -> datetime | None:
    return SERIAL_EPOCH + timedelta(days=int(text)) if SERIAL.fullmatch(text) else None
