"""Exact parsing, formatting and statistics for numbers that are stored as text."""

import math
import re
from collections.abc import Mapping
from decimal import ROUND_HALF_UP, Context, Decimal
from functools import cache, reduce
from itertools import chain

import numpy as np
from numpy.typing import NDArray

from scrubgym.core.cache import Memo

NUMBER = re.compile(r"[+-]?(?:[0-9]{1,40}(?:\.[0-9]{0,40})?|\.[0-9]{1,40})(?:[eE][+-]?[0-9]{1,2})?")
WHOLE_NUMBER = re.compile(r"[+-]?[0-9]{1,40}(?:\.0{0,40})?")
CURRENCY_SIGNS = "$€£¥₽₹"

# This context is precise enough for anything that NUMBER accepts, and independent of the caller's
# own decimal context.
EXACT = Context(prec=200, rounding=ROUND_HALF_UP)

_MANY_VALUES = 500
_BLOCK = 1 << 15
"""The digits of this many numbers fit in the processor's cache."""
_EXACT_STEPS = 1e15
"""A float keeps every digit of a number that is fewer units of its last decimal than this."""


def _formatted_number(point: str, groups: str) -> re.Pattern[str]:
    return re.compile(
        rf"(?P<whole>[0-9]{{1,3}}(?:[{groups}'][0-9]{{3}})+|[0-9]+)(?:[{point}](?P<part>[0-9]+))?"
    )


_FORMATTED_NUMBERS = {".": _formatted_number(".", ","), ",": _formatted_number(",", ".")}
_CURRENCY = re.compile(rf"[{CURRENCY_SIGNS}]|\b(?:USD|EUR|GBP|JPY|CHF)\b")
_SPACED_GROUP = re.compile(r"(?<=[0-9])\s(?=[0-9]{3})")


def exact(text: str | None) -> Decimal | None:
    return Decimal(text) if text is not None and NUMBER.fullmatch(text) else None


def _as_float(text: str | None) -> float:
    return float(text) if text is not None and NUMBER.fullmatch(text) else math.nan


approximate = Memo(_as_float, limit=1 << 16).__getitem__
"""Returns a number as a float, or NaN where the text is not a plain number."""


def write(number: Decimal, decimals: int) -> str:
    """Format a number with exactly this many decimals. Halves round away from zero."""
    rounded = EXACT.quantize(number, _last_place(decimals))
    return f"{rounded.copy_abs() if rounded.is_zero() else rounded:f}"


def fixed_point(values: NDArray[np.float64], decimals: int) -> NDArray[np.object_]:
    """Format floats as `%.2f` would with 2 decimals. Many that are rounded already are fastest."""
    sizes, scale = np.abs(values), 10.0**decimals
    if len(values) >= _MANY_VALUES and max(sizes.max(), 1) < _EXACT_STEPS / scale:
        steps = np.rint(sizes * scale)
        if (steps / scale == sizes).all():
            blocks = np.array_split(steps.astype(np.int64), 1 + len(steps) // _BLOCK)
            written = chain.from_iterable(_in_digits(block, decimals) for block in blocks)
            texts = np.fromiter(written, object, len(steps))
            negative = np.signbit(values)
            texts[negative] = "-" + texts[negative]
            return texts
    # A single format call takes half the time of one call for each.
    return np.fromiter((f"%.{decimals}f " * len(values) % tuple(values.tolist())).split(), object)


def _in_digits(steps: NDArray[np.int64], decimals: int) -> list[str]:
    """Write counts of the last decimal place, one digit at a time for all of them."""
    places = [np.full(len(steps), ord(" "), np.uint8)]
    for place in range(max(len(str(steps.max())), decimals + 1)):
        if place == decimals > 0:
            places.append(np.full(len(steps), ord("."), np.uint8))
        tens = steps // 10
        places.append(steps.astype(np.uint8) - 10 * tens.astype(np.uint8) + ord("0"))
        if place > decimals:
            places[-1][steps == 0] = ord(" ")
        steps = tens
    return np.stack(places[::-1], axis=1).tobytes().decode().split()


def rounded(text: str, decimals: int) -> str:
    """Apply `write` to a number given as text, unless it is already in that form, as most are."""
    return text if written_form(decimals).fullmatch(text) else write(Decimal(text), decimals)


@cache
def _last_place(decimals: int) -> Decimal:
    return Decimal(1).scaleb(-decimals, EXACT)


@cache
def written_form(decimals: int) -> re.Pattern[str]:
    """Return a pattern whose matches `write` would leave as they are."""
    return re.compile(r"(?:0|-?[1-9][0-9]*)" + (rf"\.[0-9]{{{decimals}}}" if decimals else ""))


def mean(counts: Mapping[str, int]) -> Decimal:
    """Return the exact mean, given how often each number occurs."""
    total = reduce(EXACT.add, map(EXACT.multiply, map(Decimal, counts), counts.values()))
    return EXACT.divide(total, sum(counts.values()))


def median(counts: Mapping[str, int]) -> Decimal:
    """Return the exact median, given how often each number occurs.

    Floats locate the middle, and decimals sort the few numbers there that floats cannot tell apart.
    """
    texts, copies = list(counts), np.fromiter(counts.values(), np.int64)
    values = np.repeat(rough := np.fromiter(map(float, texts), np.float64), copies)
    middle = np.array([(len(values) - 1) // 2, len(values) // 2])
    low, high = np.partition(values, middle)[middle]
    near = [texts[position] for position in np.flatnonzero((low <= rough) & (rough <= high))]
    near.sort(key=Decimal)
    ends = np.count_nonzero(values < low) + np.cumsum([counts[text] for text in near])
    lower, upper = (Decimal(near[at]) for at in np.searchsorted(ends, middle, side="right"))
    return EXACT.divide(EXACT.add(lower, upper), 2)


def expanded(text: str) -> str:
    """Expand scientific notation, so that `1.5e-3` becomes `0.0015`.

    Text with neither a point nor an exponent sign, such as `0E8`, may be a code and is left alone.
    """
    scientific = NUMBER.fullmatch(text) and re.search(r"\..*[eE]|[eE][+-]", text)
    return f"{Decimal(text):f}" if scientific else text


def decimals_in(text: str) -> int:
    return len(text.partition(".")[2])


def decimals_in_each(cells: NDArray[np.object_]) -> NDArray[np.int64]:
    """Apply `decimals_in` to many numbers, several times as fast."""
    characters = np.frombuffer(" ".join([*cells.tolist(), ""]).encode(), np.uint8)
    ends, points = (np.flatnonzero(characters == ord(mark)) for mark in " .")
    decimals, pointed = np.zeros(len(cells), np.int64), np.searchsorted(ends, points)
    decimals[pointed] = ends[pointed] - points - 1
    return decimals


def parse_number(text: str, decimal: str | None = None) -> str | None:
    """Return a number without its separators, currency sign and accounting brackets.

    The result is None if the text is not a number with this decimal mark: `12,50` is never 1250. If
    no mark is given, a comma is the decimal mark only where it cannot be separating thousands.
    """
    if decimal is None:
        return parse_number(text, ".") or parse_number(text, ",")
    bare = _SPACED_GROUP.sub("'", _CURRENCY.sub("", text)).strip()
    sign = ""
    if bare.startswith("(") and bare.endswith(")"):
        sign, bare = "-", bare[1:-1]
    elif bare.startswith(("-", "−")):
        sign, bare = "-", bare[1:]
    match = _FORMATTED_NUMBERS[decimal].fullmatch(bare.strip())
    if match is None:
        return None
    whole = re.sub("[^0-9]", "", match["whole"])
    return f"{sign}{whole}.{match['part']}" if match["part"] else f"{sign}{whole}"
