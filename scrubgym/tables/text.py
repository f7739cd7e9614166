"""Detecting stray whitespace, mis-decoded characters and placeholders in text."""

import re
import unicodedata
from collections.abc import Iterable

_INVISIBLE = "\u200b\u2060\ufeff"
_WITHOUT_INVISIBLE = str.maketrans("", "", _INVISIBLE)

PLACEHOLDERS = ("N/A", "n/a", "#N/A", "NULL", "null", "NaN", "-", "--", "?", "(blank)")
"""Texts that stand for a missing value. They are valid only if a label set includes them."""

_LOOK_BLANK = frozenset(
    [token.casefold() for token in PLACEHOLDERS]
    + ["na", "none", "nil", "missing", "unknown", "tbd", "-999", "-9999", "0000-00-00"]
)

BEYOND_ASCII = re.compile(r"[^\0-\x7f]")
# A UTF-8 continuation byte, as Windows-1252 shows it.
_TAIL = "[\xa0-\xbf€‚ƒ„…†‡ˆ‰Š‹ŒŽ‘’“”•–—˜™š›œžŸ]"
GARBLED = re.compile(f"[Â-Å×-ÛÎ-Ñ]{_TAIL}|[à-ï]{_TAIL}{{2}}")
ENTITY = re.compile(r"&(?:[A-Za-z]{2,8}|#\d{2,6}|#x[0-9A-Fa-f]{2,5});")
NOT_PLAIN = re.compile(
    "|".join(
        [
            f"^ | $|  |[^\\S ]|[{_INVISIBLE}]",
            GARBLED.pattern,
            ENTITY.pattern,
            f"^(?:{'|'.join(map(re.escape, PLACEHOLDERS))})$",
        ]
    )
)


def is_plain(text: str) -> bool:
    """Whether `NOT_PLAIN` finds no match. On ordinary text this is several times as fast."""
    if not text.isprintable() or "&" in text or (not text.isascii() and GARBLED.search(text)):
        return not NOT_PLAIN.search(text)
    return not (text.strip() != text or "  " in text or text in PLACEHOLDERS)


def tidy(text: str) -> str:
    """Drop invisible characters and outer whitespace, and leave single spaces between words."""
    return " ".join((text if text.isascii() else text.translate(_WITHOUT_INVISIBLE)).split())


def fold(text: str) -> str:
    """Normalize whitespace, letter case and Unicode composition, for comparing texts."""
    if text.isascii():
        return " ".join(text.lower().split())
    return tidy(unicodedata.normalize("NFKC", text)).casefold()


def looks_blank(text: str) -> bool:
    """Whether the text may be a placeholder for a missing value.

    The column's rules decide if it is.
    """
    return fold(text) in _LOOK_BLANK


def listed(items: Iterable[str], last: str = "and") -> str:
    *leading, final = items
    return f"{', '.join(leading)} {last} {final}" if leading else final
