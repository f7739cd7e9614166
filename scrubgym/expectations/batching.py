"""Running many suites in few validations, since a validation has a high fixed cost.

Expectations that differ only in their column names run once, on those columns concatenated. The
rows that fail are then traced back to their tasks.
"""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from scrubgym.core.bundle import Expectation
from scrubgym.errors import ScrubgymError
from scrubgym.expectations.alignment import (
    SAME_AS_ANSWER,
    Alignment,
    completed,
    frame_columns,
    pair_columns,
)
from scrubgym.expectations.direct import COLUMN_ARGUMENTS, Validation
from scrubgym.expectations.gx import Validator, frame_of
from scrubgym.expectations.restating import (
    BETWEEN,
    GREATER,
    IN_SET,
    UNIQUE,
    BoundExpectation,
    Columns,
    joined,
    restated,
)
from scrubgym.tables.table import Indices, Mask, factorized

_ROW_BY_ROW = frozenset(
    {
        BETWEEN,
        GREATER,
        IN_SET,
        SAME_AS_ANSWER,
        UNIQUE,
        "expect_column_values_to_match_regex",
        "expect_column_values_to_not_be_null",
        "expect_column_values_to_not_match_regex",
    }
)
_PER_TASK_ARGUMENTS = ("mostly", "row_condition")


@dataclass(frozen=True)
class _Member:
    task: int
    position: int
    part: BoundExpectation


def validate_all(tasks: Sequence[tuple[Sequence[Expectation], Alignment]]) -> list[Validation]:
    """Raises ScrubgymError if a row-by-row expectation cannot run, since scores rest on those.

    Any other is a recipe's own, and a build has run it on the answer. If an output keeps it from
    running, that output alone fails it, and the failure gives the error.
    """
    validator = Validator()
    tasks = [(completed(suite, alignment), alignment) for suite, alignment in tasks]
    unexpected: dict[tuple[int, int], Mask] = {}
    failed: list[dict[int, str]] = [{} for _ in tasks]
    stacks: dict[str, list[_Member]] = defaultdict(list)

    for task, (suite, alignment) in enumerate(tasks):
        columns, alone = frame_columns(alignment), []
        for position, rule in enumerate(suite):
            names = {key: rule.kwargs[key] for key in COLUMN_ARGUMENTS if key in rule.kwargs}
            if _stacks(rule) and all(name in columns for name in names.values()):
                arguments = {key: v for key, v in rule.kwargs.items() if key not in names}
                whole = BoundExpectation(
                    rule.type, arguments, {key: columns[n] for key, n in names.items()}
                )
                for part in restated(whole):
                    stacks[part.stack].append(_Member(task, position, part))
            else:
                alone.append(position)
        if alone:
            outcomes = validator.validate(frame_of(alignment.values()), [suite[p] for p in alone])
            for position, outcome in zip(alone, outcomes, strict=True):
                if not outcome.success:
                    error = f" could not run ({outcome.error})" if outcome.error else ""
                    failed[task][position] = suite[position].description + error

    for members in stacks.values():
        rule = tasks[members[0].task][0][members[0].position]
        for member, rows in _run_stack(validator, members, rule.description):
            unexpected[member.task, member.position] = rows
            if rows.any():
                suite, _ = tasks[member.task]
                failed[member.task][member.position] = suite[member.position].description

    return [
        Validation(
            [failure for _, failure in sorted(failed[task].items())],
            {name: unexpected[task, position] for name, position in _comparisons(suite, alignment)},
        )
        for task, (suite, alignment) in enumerate(tasks)
    ]


def _stacks(rule: Expectation) -> bool:
    return rule.type in _ROW_BY_ROW and not any(key in rule.kwargs for key in _PER_TASK_ARGUMENTS)


def _run_stack(
    validator: Validator, members: Sequence[_Member], description: str
) -> Iterator[tuple[_Member, Mask]]:
    sizes = [len(member.part) for member in members]
    kind, arguments, columns = joined([member.part for member in members])
    columns, places = _distinct_rows(columns)
    frame = frame_of(columns)
    (outcome,) = validator.validate(frame, [Expectation(kind, arguments, description)])
    if outcome.error or (outcome.unexpected is None and not outcome.success):
        cause = outcome.error or "it failed, and named no row"
        raise ScrubgymError(f"Great Expectations could not run {description}: {cause}")
    wrong = np.zeros(len(frame), np.bool_)
    wrong[list(outcome.unexpected or ())] = True
    return zip(members, np.split(wrong[places], np.cumsum(sizes)[:-1]), strict=True)


def _distinct_rows(columns: Columns) -> tuple[Columns, Indices | slice]:
    """Deduplicate a single text column, so that each distinct value is validated only once."""
    (name, cells), *others = columns.items()
    if others or cells.dtype != object:
        return columns, slice(None)
    distinct, places = factorized(cells)
    return {name: distinct}, places


def _comparisons(suite: Sequence[Expectation], alignment: Alignment) -> Iterator[tuple[str, int]]:
    """Yield the name of each `Units`, with the position of the expectation that compares it."""
    positions = {rule.kwargs.get("column_A"): position for position, rule in enumerate(suite)}
    for units in (units for trial in alignment.trials for units in trial):
        yield units.name, positions[pair_columns(units.name)[0]]
