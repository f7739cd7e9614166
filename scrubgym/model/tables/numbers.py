"""Numbers as tables hold them: text, read exactly."""

import math
import re
from decimal import ROUND_HALF_UP, Context, Decimal
from functools import lru_cache

NUMBER = re.compile(r"[+-]?(?:[0-9]{1,40}(?:\.[0-9]{0,40})?|\.[0-9]{1,40})(?:[eE][+-]?[0-9]{1,2})?")
WHOLE_NUMBER = re.compile(r"[+-]?[0-9]{1,40}(?:\.0{0,40})?")
CURRENCY_SIGNS = "$€£¥₽₹"

# Wide enough for anything that NUMBER accepts, and apart from the caller's own decimal context.
EXACT = Context(prec=200, rounding=ROUND_HALF_UP)


def _dressed(point: str, groups: str) -> re.Pattern[str]:
    return re.compile(
        rf"(?P<whole>[0-9]{{1,3}}(?:[{groups}'][0-9]{{3}})+|[0-9]+)(?:[{point}](?P<part>[0-9]+))?"
    )


_DRESSED = {".": _dressed(".", ","), ",": _dressed(",", ".")}
_UNDRESS = re.compile(rf"[{CURRENCY_SIGNS}]|\b(?:USD|EUR|GBP|JPY|CHF)\b")
_SPACED_GROUP = re.compile(r"(?<=[0-9])\s(?=[0-9]{3})")


def exact(text: str | None) -> Decimal | None:
    return Decimal(text) if text is not None and NUMBER.fullmatch(text) else None


@lru_cache(maxsize=1 << 16)
def approximate(text: str | None) -> float:
    """The number as a float, or NaN where the text is not a plain number."""
    return float(text) if text is not None and NUMBER.fullmatch(text) else math.nan


def write(number: Decimal, decimals: int) -> str:
    """The number with exactly these decimals; halves round away from zero."""
    rounded = number.quantize(Decimal(1).scaleb(-decimals), context=EXACT)
    return f"{rounded.copy_abs() if rounded.is_zero() else rounded:f}"


def expanded(text: str) -> str:
    """`1.5e-3` as `0.0015`. With neither a point nor a sign, as in `0E8`, it may be a code."""
    scientific = NUMBER.fullmatch(text) and re.search(r"\..*[eE]|[eE][+-]", text)
    return f"{Decimal(text):f}" if scientific else text


def decimals_in(text: str) -> int:
    return len(text.partition(".")[2])


def undress(text: str, decimal: str | None = None) -> str | None:
    """The plain number behind separators, a currency sign and accountants' brackets.

    None where the text does not read as a number with this decimal mark: `12,50` is never 1250.
    With no mark given, a comma is one only where it cannot be separating thousands.
    """
    if decimal is None:
        return undress(text, ".") or undress(text, ",")
    bare = _SPACED_GROUP.sub("'", _UNDRESS.sub("", text)).strip()
    sign = ""
    if bare.startswith("(") and bare.endswith(")"):
        sign, bare = "-", bare[1:-1]
    elif bare.startswith(("-", "−")):
        sign, bare = "-", bare[1:]
    match = _DRESSED[decimal].fullmatch(bare.strip())
    if match is None:
        return None
    whole = re.sub("[^0-9]", "", match["whole"])
    return f"{sign}{whole}.{match['part']}" if match["part"] else f"{sign}{whole}"
