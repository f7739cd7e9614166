"""Writes rows as compact text for an agent to read."""

import json
import re
from collections.abc import Sequence

from scrubgym.tables.inspection import ShownValue

NULL = "<null>"
_HARD_TO_SEE = re.compile(r"[^\S ]|[\u200b-\u200f\u2060\ufeff\xad]")


def grid(columns: Sequence[str], rows: Sequence[Sequence[ShownValue | float]]) -> str:
    return "\n".join("|".join(map(_visible, row)) for row in [columns, *rows])


def _visible(value: ShownValue | float) -> str:
    """Format a cell. Text is quoted only if it would otherwise be ambiguous."""
    if value is None:
        return NULL
    if not isinstance(value, str):
        return str(value) if type(value) is int else json.dumps(value)
    if not _is_ambiguous(value):
        return value
    quoted = json.dumps(value, ensure_ascii=False)
    return _HARD_TO_SEE.sub(lambda match: f"\\u{ord(match[0]):04x}", quoted)


def _is_ambiguous(text: str) -> bool:
    return (
        text.startswith((" ", '"'))
        or text.endswith(" ")
        or "  " in text
        or "|" in text
        or text.lower() in ("null", NULL)
        or (not text.isprintable() and bool(_HARD_TO_SEE.search(text)))
    )
