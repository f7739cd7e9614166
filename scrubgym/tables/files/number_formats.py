"""A workbook's numbers as their formats show them.

A format is applied as far as it says what a value is: a date, a percentage, a code with leading
zeros, or an amount with a unit. No digit is rounded away. Colours, currency signs, thousands
separators and the order of a date's parts are not applied, since they change with the reader's
locale or only decorate.
"""

import re
from dataclasses import dataclass
from datetime import datetime, timedelta
from decimal import Decimal
from functools import lru_cache
from operator import eq, ge, gt, le, lt, ne

from scrubgym.tables.files.base import as_text
from scrubgym.tables.numbers import CURRENCY_SIGNS

_DIGITS_OF_EXCEL = 15
_MAX_FORMAT_LENGTH = 255
_TOKEN = re.compile(
    r'"(?P<quoted>[^"]*)"|\\(?P<escaped>.)|(?P<unseen>\[[^\]]*\]|[_*].)|(?P<code>.)'
)
_SECTION = re.compile(r'(?:"[^"]*"|\\.|[^;])+')
_CONDITION = re.compile(r"\[(<>|[<>]=?|=)(-?[0-9]+(?:\.[0-9]+)?)\]")
_COMPARISONS = {"<": lt, "<=": le, ">": gt, ">=": ge, "=": eq, "<>": ne}
_SPECIAL = re.compile("[/@]|[eE][+-]|general", re.IGNORECASE)
_CURRENCY = str.maketrans("", "", CURRENCY_SIGNS)
_DIGITS = "0#?"


def plain_number(stored: str) -> str:
    """Write a stored number with the 15 digits that Excel keeps, so that 0.1 + 0.2 is 0.3."""
    if stored.removeprefix("-").isdecimal():
        return str(int(stored))
    return as_text(float(f"{float(stored):.{_DIGITS_OF_EXCEL}g}")).removesuffix(".0")


def shown_number(stored: str, code: str, *, counts_from_1904: bool) -> str:
    if code == "General" or len(code) > _MAX_FORMAT_LENGTH:
        return plain_number(stored)
    if _is_date(code):
        return _moment(float(stored), code, counts_from_1904)
    if not (plain := plain_number(stored))[-1:].isdecimal():
        return plain
    mask = _mask(_section(code, Decimal(plain)))
    return mask.applied(Decimal(plain)) if mask else plain


def shown_moment(moment: object, code: str) -> str:
    """Write a date or a time in ISO form. Midnight is left out unless the format has hours."""
    text = as_text(moment)
    return text if "h" in _codes(code).lower() else text.removesuffix(" 00:00:00")


@lru_cache(maxsize=1024)
def _is_date(code: str) -> bool:
    from openpyxl.styles.numbers import is_date_format

    return bool(is_date_format(code))


def _moment(days: float, code: str, counts_from_1904: bool) -> str:
    from openpyxl.styles.numbers import is_timedelta_format
    from openpyxl.utils.datetime import CALENDAR_MAC_1904, CALENDAR_WINDOWS_1900, from_excel

    epoch: datetime = CALENDAR_MAC_1904 if counts_from_1904 else CALENDAR_WINDOWS_1900
    try:
        if is_timedelta_format(code):
            minutes, seconds = divmod(round(timedelta(abs(days)).total_seconds()), 60)
            return f"{'-' * (days < 0)}{minutes // 60}:{minutes % 60:02}:{seconds:02}"
        return shown_moment(from_excel(days, epoch), code)
    except (OverflowError, ValueError):
        return plain_number(repr(days))  # No date has this number, so it is kept as it is.


@lru_cache(maxsize=1024)
def _codes(code: str) -> str:
    return "".join(token["code"] or "" for token in _TOKEN.finditer(code))


def _section(code: str, number: Decimal) -> str:
    """Return the first section whose condition holds, as a telephone number's format needs.

    Sections without a condition only restyle negative numbers and zero.
    """
    for section in _SECTION.findall(code):
        condition = _CONDITION.search(section)
        if not condition or _COMPARISONS[condition[1]](number, Decimal(condition[2])):
            return str(section)
    return ""


@dataclass(frozen=True)
class _Mask:
    whole: tuple[str | None, ...]
    """What comes before the point: literal texts, and None for each digit."""
    least_digits: int
    decimals: int
    suffix: str
    percent: bool

    def applied(self, number: Decimal) -> str:
        digits, _, part = f"{abs(number).scaleb(2 * self.percent):f}".partition(".")
        digits, first = digits.zfill(self.least_digits), self.whole.index(None)
        written = []
        for at, piece in reversed(list(enumerate(self.whole))):
            if piece is None:
                taken = len(digits) if at == first else 1
                piece, digits = digits[-taken:], digits[:-taken]
            written.append(piece)
        part = part.rstrip("0").ljust(self.decimals, "0")
        text = "".join(reversed(written)) + (f".{part}" if part else "") + self.suffix
        return "-" * (number < 0) + text.strip()


@lru_cache(maxsize=1024)
def _mask(code: str) -> _Mask | None:
    """Parse one section of a format. It is None for a fraction, a scale or an exponent."""
    whole: list[str | None] = []
    after: list[str] = []
    codes = ""
    for token in _TOKEN.finditer(code):
        symbol = token["code"] or ""
        codes += symbol
        if symbol and symbol in _DIGITS:
            whole += [None] * ("." not in codes)
        elif not token["unseen"] and symbol not in (".", ","):
            literal = symbol or token["quoted"] or token["escaped"] or ""
            (after if "." in codes else whole).append(literal.translate(_CURRENCY))
    if None not in whole or _SPECIAL.search(codes) or re.search(rf",(?![{_DIGITS}])", codes):
        return None
    before_point, _, after_point = codes.partition(".")
    return _Mask(
        tuple(whole), before_point.count("0"), after_point.count("0"), "".join(after), "%" in codes
    )
