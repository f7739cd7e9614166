"""Infers a column's set of labels, and tells a rare label from a misspelling."""

import re
from collections import Counter
from collections.abc import Collection, Iterable
from itertools import combinations

import numpy as np
from rapidfuzz.distance import OSA

from scrubgym.drafting.headers import PROSE, words_of
from scrubgym.drafting.outline import ReadingOptions
from scrubgym.drafting.quantities import Counts, Typed
from scrubgym.tables.table import Cells, Indices, Table
from scrubgym.tables.text import NOT_PLAIN, PLACEHOLDERS, fold, tidy

MAX_LABELS = 100
MIN_ROWS_PER_LABEL = 8
PLACEHOLDER_CONVENTION_SHARE = 0.05
"""From this share of a column up, a placeholder is a convention and not a fault."""
_MAX_LABEL_LENGTH = 200
_RARER, _FAR_RARER = 10, 50
_MAX_CODE_LENGTH = 5
_WORDS_OF_A_SENTENCE = 6
_NOT_A_DIGIT = re.compile("[^0-9]")
_WORD = re.compile(r"[^\W_]+")


def as_labels(table: Table, name: str, counts: Counts, reading: ReadingOptions) -> Typed | None:
    """Infer a set of labels, or return None if the column has none.

    Of spellings that differ only in whitespace or case, the commonest is the label.
    """
    max_labels = min(MAX_LABELS, counts.total() // MIN_ROWS_PER_LABEL)
    if len(counts) > 5 * max_labels:
        return None
    by_fold: dict[str, str] = {}
    for value, count in counts.most_common():
        conventional = (
            value in PLACEHOLDERS and count >= PLACEHOLDER_CONVENTION_SHARE * counts.total()
        )
        if (label := tidy(value)) and (conventional or not NOT_PLAIN.search(label)):
            by_fold.setdefault(fold(label), label)
    tidied = Counter[str]()
    for value, count in counts.items():
        tidied[tidy(value)] += count
    labels = list(by_fold.values())
    if reading.purpose != "pair":
        typos = {
            label
            for label, twin in _twins(labels, tidied).items()
            if not any(
                row_explains(table, name, row, twin)
                for row in np.flatnonzero(table[name] == label).tolist()
            )
        }
        labels = [label for label in labels if label not in typos]
    if not 0 < len(labels) <= max_labels or max(map(len, labels)) > _MAX_LABEL_LENGTH:
        return None
    if sum(counts[label] for label in labels) < reading.min_type_share * counts.total():
        return None
    plain = {value: tidy(value) for value in counts if tidy(value) in labels}
    return Typed({"type": "choice", "values": labels}, plain)


def _twins(labels: list[str], counts: Counts) -> dict[str, str]:
    """Map each rare value that is close to a far commoner label to that label.

    The greater the gap in frequency, the more edits count as close. That does not hold where common
    labels are as close to each other, as the airports LAX and LAS are.
    """
    rare = [label for label in labels if counts[label] <= max(2, counts.total() // 200)]
    common = [label for label in labels if label not in rare]
    crowded = bool(rare) and any(_is_near(*pair, widely=True) for pair in combinations(common, 2))
    return {
        value: label
        for value in rare
        for label in reversed(labels)
        if counts[value] * _RARER <= counts[label]
        and _is_near(
            value, label, widely=not crowded and counts[value] * _FAR_RARER <= counts[label]
        )
    }


def _is_near(value: str, label: str, *, widely: bool) -> bool:
    """A value that differs in its digits, as B-737-300 might, names something else."""
    own, other = digits_of(value), digits_of(label)
    if own != other and len(own) >= len(other):
        return False
    edits = len(label) // 8 or int(len(label) >= 5)
    if widely:
        edits = max(edits, int(len(label) >= 3) + int(len(label) >= 8))
        if len(label) >= 2 and fold(value).replace(".", "") == fold(label).replace(".", ""):
            return True
    return OSA.distance(value, label, processor=fold, score_cutoff=edits) <= edits


def row_explains(table: Table, name: str, row: int, usual: str) -> bool:
    """Whether a word in which a cell departs from the usual value is another cell of its row.

    So `ak_hf-1` is no misspelling of `al_hf-1` in a row whose state is `ak`.
    """
    own = _WORD.findall(table[name][row] or "")
    unusual = {word for word in own if not word.isdigit()} - set(_WORD.findall(usual))
    others = (cells[row] for other, cells in table.columns.items() if other != name)
    return len(own) > 1 and not unusual.isdisjoint(others)


def digits_of(text: str) -> str:
    return _NOT_A_DIGIT.sub("", text)


def are_codes(values: Iterable[str]) -> bool:
    """Whether most of these values are short and in capitals, as `EWR` and `9E` are."""
    verdicts = [len(value) <= _MAX_CODE_LENGTH and value.isupper() for value in values]
    return 2 * sum(verdicts) > len(verdicts)


def is_free_text(name: str, values: Collection[str]) -> bool:
    """Whether a column holds remarks or sentences, however few different ones there are."""
    spaces = sum(value.count(" ") for value in values)
    sentences = sum(" " in v and v[0].isupper() and v.endswith((".", "!", "?")) for v in values)
    return (
        PROSE.search(" ".join(words_of(name))) is not None
        or spaces >= (_WORDS_OF_A_SENTENCE - 1) * len(values)
        or 4 * sentences > 3 * len(values)
    )


def coded(cells: Cells, ignoring: Collection[str] = ()) -> tuple[list[str], Indices]:
    """Return the distinct values, and each cell's index among them or -1 if it is empty."""
    labels = [cell for cell in dict.fromkeys(cells.tolist()) if cell and cell not in ignoring]
    codes = {label: code for code, label in enumerate(labels)}
    return labels, np.fromiter((codes.get(cell, -1) for cell in cells.tolist()), np.int64)
