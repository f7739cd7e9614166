"""Finds the rows that are regularly incomplete, such as cancelled flights, and what marks them."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass

import numpy as np

from scrubgym.drafting.conditions import Test
from scrubgym.drafting.outline import DraftedRule, Outline, ReadingOptions
from scrubgym.drafting.relations.candidates import MIN_ROWS, adopt, states_of
from scrubgym.tables.table import Mask, is_null

_MIN_EMPTY = 3
_MAX_CHANCE = 1e-4
_MIN_SHARE_EXPLAINED = 0.5
_MAX_SHARE_UNEXPLAINED = 0.02


@dataclass(frozen=True)
class _Marker:
    """Tests of one column that show where another must be empty, and where it must be filled."""

    empty: Test | None
    required: Test | None
    explained: int
    """How many rows the tests decide."""


def find_presence(
    outlines: Mapping[str, Outline], outline: Outline, reading: ReadingOptions
) -> None:
    """Give each column with regular gaps its conditional rules. Those gaps are never faults."""
    gaps = {
        name: empty
        for name, found in outline.profiles.items()
        if "nullable" in found.keys
        and _MIN_EMPTY <= (empty := is_null(found.valid)).sum() <= outline.rows - MIN_ROWS
    }
    states = states_of(outline, reading) if gaps else {}
    for position, (name, empty) in enumerate(gaps.items()):
        found, markers = (
            outline.profiles[name],
            [
                *(m for other in states if other != name for m in _by_label(other, states, empty)),
                *(
                    m
                    for other in list(gaps)[:position]
                    for m in _by_gaps(other, gaps[other], empty)
                ),
            ],
        )
        if not markers or found.regular_gaps:
            continue
        best = max(markers, key=lambda marker: marker.explained)
        for kind, test in (("required", best.required), ("empty", best.empty)):
            if test is None:
                continue
            found.regular_gaps = True
            outline.profiles[test.column].regular_gaps |= not test.values
            keys = {"rule": kind, "column": name, "when": test.text(of_numbers=False)}
            if reading.purpose == "tasks":
                adopt(outlines, outline, DraftedRule(keys, (test.column,)), outline.rows)


def _allowed(cases: int) -> float:
    return max(cases >= 30, cases * _MAX_SHARE_UNEXPLAINED)


def _is_no_accident(empty: Mask, cases: int) -> bool:
    """Whether this many chosen rows would hardly all be empty by chance."""
    return cases >= _MIN_EMPTY and float(empty.mean()) ** cases < _MAX_CHANCE


def _by_label(
    column: str, states: Mapping[str, Mapping[str, Mask]], empty: Mask
) -> Iterator[_Marker]:
    rows = {label: int(mask.sum()) for label, mask in states[column].items() if mask.any()}
    blank = {label: int((states[column][label] & empty).sum()) for label in rows}
    never = tuple(n for n in rows if rows[n] - blank[n] <= _allowed(rows[n]))
    always = tuple(n for n in rows if blank[n] <= _allowed(min(rows[n], int(empty.sum()))))
    without, within = (sum(rows[label] for label in labels) for labels in (never, always))
    if (
        _is_no_accident(empty, without)
        and without >= _MIN_SHARE_EXPLAINED * empty.sum()
        and within >= _MIN_SHARE_EXPLAINED * (~empty).sum()
    ):
        yield _Marker(Test(column, "in", never), Test(column, "in", always), without + within)


def _by_gaps(column: str, other: Mask, empty: Mask) -> Iterator[_Marker]:
    both = int(np.count_nonzero(other & empty))
    follows = other.sum() - both <= _allowed(both) and both >= _MIN_SHARE_EXPLAINED * empty.sum()
    only_then = empty.sum() - both <= _allowed(both)
    # Where either column is nearly always empty, one's gaps lie within the other's by chance.
    if (follows or only_then) and _is_no_accident(other | empty, both):
        yield _Marker(
            Test(column, "empty") if follows else None,
            Test(column, "filled") if only_then else None,
            int(follows * other.sum() + only_then * (~other).sum()),
        )
