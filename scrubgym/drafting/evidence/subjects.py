"""Finds the columns that name a thing which several rows describe, and what they say about it."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass

import numpy as np

from scrubgym.drafting.headers import identifies
from scrubgym.drafting.labels import coded
from scrubgym.tables.table import Cells, Indices, Table
from scrubgym.tables.text import PLACEHOLDERS

_MIN_THINGS = 3
_MIN_PAIRS = 10
_MAX_PAIRS = 5000
_MIN_EXPECTED = 5
"""How many pairs would agree by chance, before it means something that none does."""
_USUALLY = 0.8
_EXACT_KAPPA, _STRONG_KAPPA, _WEAK_KAPPA = 0.85, 0.7, 0.25
_MIN_REPORTED = 3
_MIN_SHARE_REPORTED = 0.75


@dataclass(frozen=True)
class Coded:
    """A column's distinct values, and each cell's index among them, which is -1 if it is blank."""

    values: list[str]
    codes: Indices

    @classmethod
    def of(cls, cells: Cells) -> "Coded":
        return cls(*coded(cells, ignoring=(*PLACEHOLDERS, "NA")))

    @property
    def chance(self) -> float:
        """The probability that two different filled cells hold the same value."""
        counts = np.bincount(self.codes[self.codes >= 0])
        return float((counts * (counts - 1)).sum() / max(1, counts.sum() * (counts.sum() - 1)))

    @property
    def is_words(self) -> bool:
        return 2 * sum(value[0].isalpha() for value in self.values) > len(self.values)


@dataclass(frozen=True)
class Subject:
    """A column whose equal values mark rows about one thing, and the columns that describe it."""

    name: str
    determined: tuple[str, ...]
    """The columns on which a thing's rows usually agree, and far more often than by chance."""
    fixed: tuple[str, ...]
    """Those of `determined` on which they nearly always agree."""
    steady: tuple[str, ...]
    """The columns on which its rows usually agree, if only because one value is very common."""
    reported: tuple[str, ...]
    """If each row is one source's report of the thing, the columns that the sources report."""

    @property
    def names_a_thing(self) -> bool:
        return len(self.determined) > 1 or identifies(self.name)


def coded_columns(table: Table) -> dict[str, Coded]:
    """Return the columns that could show agreement: neither constant nor different in each row."""
    columns = {name: Coded.of(cells) for name, cells in table.columns.items()}
    return {name: column for name, column in columns.items() if 0 < column.chance < 1}


def subjects_of(columns: Mapping[str, Coded]) -> Iterator[Subject]:
    """Compare pairs of rows that share each column's value, by Cohen's kappa."""
    chances = {name: column.chance for name, column in columns.items()}
    for name, column in columns.items():
        first, second = _pairs(column)
        agreement = {}
        for other in columns.keys() - {name}:
            these, those = columns[other].codes[first], columns[other].codes[second]
            if (filled := (these >= 0) & (those >= 0)).sum() >= _MIN_PAIRS:
                agreement[other] = float((these == those)[filled].mean())
        kappa = {n: (agreement[n] - chances[n]) / (1 - chances[n]) for n in sorted(agreement)}
        steady = tuple(other for other in kappa if agreement[other] >= _USUALLY)
        related = tuple(other for other in kappa if kappa[other] >= _WEAK_KAPPA)
        # A source reports each thing once. A year does so too, but things change over the years.
        has_sources = any(
            not share and chances[other] * len(first) >= _MIN_EXPECTED and columns[other].is_words
            for other, share in agreement.items()
        )
        enough = max(_MIN_REPORTED, _MIN_SHARE_REPORTED * (len(columns) - 1))
        subject = Subject(
            name,
            tuple(other for other in steady if kappa[other] >= _STRONG_KAPPA),
            tuple(other for other in steady if kappa[other] >= _EXACT_KAPPA),
            steady,
            related if has_sources and len(related) >= enough else (),
        )
        if subject.determined or subject.reported:
            yield subject


def _pairs(column: Coded) -> tuple[Indices, Indices]:
    """Return pairs of rows that share a value, or none unless most rows share theirs.

    The rows are shuffled first, because neighbours in a file are alike for other reasons.
    """
    shuffled = np.random.default_rng(0).permutation(np.flatnonzero(column.codes >= 0))
    rows = shuffled[np.argsort(column.codes[shuffled], kind="stable")]
    places = np.flatnonzero(column.codes[rows[1:]] == column.codes[rows[:-1]])
    if len(column.values) < _MIN_THINGS or 3 * len(places) < len(column.codes):
        places = places[:0]
    places = places[:: 1 + len(places) // _MAX_PAIRS]
    return rows[places], rows[places + 1]
