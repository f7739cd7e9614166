"""Running one task's suite without Great Expectations, which takes 40 ms for each expectation.

This knows only the row-by-row expectations that scrubgym writes itself. Tests hold it to the same
verdicts as Great Expectations.
"""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import partial
from typing import Any

import pandas as pd

from scrubgym.core.bundle import Expectation
from scrubgym.expectations.alignment import SAME_AS_ANSWER, Alignment, completed, frame_columns
from scrubgym.expectations.matching import meeting
from scrubgym.expectations.restating import GREATER, IN_SET, UNIQUE, BoundExpectation, restated
from scrubgym.expectations.score import compared
from scrubgym.tables.table import Mask

COLUMN_ARGUMENTS = ("column", "column_A", "column_B")


@dataclass
class Validation:
    """The result of validating one task's suite."""

    failed: list[str] = field(default_factory=list)
    verdicts: dict[str, Mask] = field(default_factory=dict)


def validate_directly(suite: Sequence[Expectation], alignment: Alignment) -> Validation | None:
    """Return None if the suite has an expectation that only Great Expectations can run."""
    columns, failed = frame_columns(alignment), []
    for rule in completed(suite, alignment):
        names = {key: rule.kwargs[key] for key in COLUMN_ARGUMENTS if key in rule.kwargs}
        if not names or not all(name in columns for name in names.values()):
            return None
        arguments = {key: value for key, value in rule.kwargs.items() if key not in names}
        whole = BoundExpectation(rule.type, arguments, {k: columns[n] for k, n in names.items()})
        held = [_holds(part) for part in restated(whole)]
        if None in held:
            return None
        if not all(held):
            failed.append(rule.description)
    return Validation(failed, dict(compared(alignment)))


def _holds(part: BoundExpectation) -> bool | None:
    check = _CHECKS.get((part.type, *sorted(part.arguments)))
    return check(part) if check else None


def _present(part: BoundExpectation) -> "pd.Series[Any]":
    values = part.columns["column"]
    return pd.Series(values[pd.notna(values)], dtype=values.dtype)


def _none_null(part: BoundExpectation) -> bool:
    return not pd.isna(part.columns["column"]).any()


def _all_meet(part: BoundExpectation, *, match: bool) -> bool:
    return bool(meeting(_present(part), part.arguments, match=match).all())


def _in_set(part: BoundExpectation) -> bool | None:
    return set(_present(part).tolist()) <= set(part.labels) if part.labels else None


def _equal(part: BoundExpectation) -> bool:
    first, second = part.columns["column_A"], part.columns["column_B"]
    differing = first != second
    return bool((pd.isna(first[differing]) & pd.isna(second[differing])).all())


def _not_less(part: BoundExpectation) -> bool | None:
    if part.arguments != {"or_equal": True, "ignore_row_if": "either_value_is_missing"}:
        return None
    first, second = part.columns["column_A"], part.columns["column_B"]
    present = ~(pd.isna(first) | pd.isna(second))
    return bool((first[present] >= second[present]).all())


_CHECKS: Mapping[tuple[str, ...], Callable[[BoundExpectation], bool | None]] = {
    ("expect_column_values_to_not_be_null",): _none_null,
    ("expect_column_values_to_match_regex", "regex"): partial(_all_meet, match=True),
    ("expect_column_values_to_not_match_regex", "regex"): partial(_all_meet, match=False),
    (UNIQUE,): lambda part: _present(part).is_unique,
    (IN_SET,): _in_set,
    (SAME_AS_ANSWER,): _equal,
    (GREATER, "ignore_row_if", "or_equal"): _not_less,
}
"""Each check, by the expectation's type and the names of its arguments."""
