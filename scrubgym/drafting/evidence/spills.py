"""Finds values that ran into the cell on their left, as `Madison WI` beside an empty state has."""

import re
from collections import Counter
from itertools import pairwise

import numpy as np

from scrubgym.drafting.evidence.proposal import Proposal, Proposals
from scrubgym.tables.table import Table, is_null

_TAIL = re.compile(r"(?P<own>.*[^\s,;|])[\s,;|]+(?P<tail>[^\s,;|]+)", re.DOTALL)
_MIN_CASES = 3
_MAX_LENGTH = 200
_MAX_SHARE_ELSEWHERE = 0.02


def spilt_values(table: Table) -> Proposals:
    """Split the cells that end in a value of the next column, where that column is empty.

    This must be so beside most of the empty cells, and beside almost none of the filled ones.
    """
    proposals = {}
    for left, right in pairwise(table.columns):
        empty = is_null(table[right])
        if empty.sum() < _MIN_CASES:
            continue
        known = Counter(table[right][~empty].tolist())
        parts = {
            cell: match
            for cell in set(table[left].tolist())
            if cell and len(cell) <= _MAX_LENGTH
            if (match := _TAIL.fullmatch(cell)) and match["tail"] in known
        }
        joined = np.fromiter(map(parts.__contains__, table[left].tolist()), np.bool_, len(table))
        rows = np.flatnonzero(joined & empty).tolist()
        is_usual = (joined & ~empty).sum() > _MAX_SHARE_ELSEWHERE * known.total()
        if is_usual or len(rows) < max(_MIN_CASES, empty.sum() / 2):
            continue
        evidence = (
            f"In {len(rows):,} of the {empty.sum():,} rows where `{right}` is empty, "
            f"`{left}` ends in one of its values."
        )
        for row in rows:
            match = parts[table[left][row]]
            proposals[left, row] = Proposal(match["own"], evidence)
            proposals[right, row] = Proposal(match["tail"], evidence)
    return proposals
