"""Takes back the changes to a dirty table that lose information, or that nothing in it supports."""

import re
from collections import Counter

import numpy as np

from scrubgym.drafting.dirty import DirtyTable
from scrubgym.tables.table import Cells, Indices
from scrubgym.tables.text import fold

_ZONED = re.compile(r"[0-9]:[0-9]{2}(?:\.[0-9]+)? ?(?:Z|UTC|[+-][0-9]{2}(?::?[0-9]{2})?)\s*$")
_TIME = re.compile(r"[0-9]:[0-9]{2}")


def accepted(dirty: DirtyTable, name: str, rows: Indices, cells: Cells) -> Cells:
    """Return the cells that an agent handed in for these rows, less the changes that are refused.

    A time never loses its zone. Under drafted rules, the spacing or the case of a phrase changes
    only to a spelling that the column has at least as often.
    """
    stored, given, kept = dirty.stored[name][rows], dirty.plain[name][rows], cells.copy()
    counts = Counter(dirty.plain[name].tolist())
    for place in np.flatnonzero(stored != cells).tolist():
        original, old, new = stored[place], given[place], cells[place]
        if not (original and old and new):
            continue
        if _ZONED.search(original) and _TIME.search(new) and not _ZONED.search(new):
            kept[place] = original
        elif dirty.drafted and _is_restyled_phrase(old, new) and counts[new] < counts[old]:
            kept[place] = old.strip()
    return kept


def _is_restyled_phrase(old: str, new: str) -> bool:
    phrase = old.strip()
    return " " in phrase and phrase.isprintable() and phrase != new and fold(old) == fold(new)
