"""Many suites, run as few validations. A validation costs far more than its rows do.

Expectations that are the same but for their columns' names run once, on those columns stacked end
to end. The rows that fail are then traced back to their tasks.
"""

import json
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from numpy.typing import NDArray

from scrubgym.expectations.gx import Validator, frame_of
from scrubgym.expectations.lineup import SAME_AS_ANSWER, Lineup, frame_columns, pair_columns
from scrubgym.model.bundle import Expectation
from scrubgym.model.tables.table import Mask

_COLUMN_ARGUMENTS = ("column", "column_A", "column_B")
_UNIQUE = "expect_column_values_to_be_unique"
_ROW_BY_ROW = frozenset(
    {
        _UNIQUE,
        SAME_AS_ANSWER,
        "expect_column_pair_values_a_to_be_greater_than_b",
        "expect_column_values_to_be_between",
        "expect_column_values_to_be_in_set",
        "expect_column_values_to_match_regex",
        "expect_column_values_to_not_be_null",
        "expect_column_values_to_not_match_regex",
    }
)
_PER_TASK_ARGUMENTS = ("mostly", "row_condition")


@dataclass
class Validation:
    """What one task's suite found."""

    failed: list[str] = field(default_factory=list)
    verdicts: dict[str, Mask] = field(default_factory=dict)


@dataclass(frozen=True)
class _Member:
    task: int
    position: int
    columns: dict[str, NDArray[Any]]

    def __len__(self) -> int:
        return len(next(iter(self.columns.values())))


def validate_all(tasks: Sequence[tuple[Sequence[Expectation], Lineup]]) -> list[Validation]:
    validator = Validator()
    unexpected: dict[tuple[int, int], Mask] = {}
    failed: list[set[int]] = [set() for _ in tasks]
    stacks: dict[str, list[_Member]] = defaultdict(list)

    for task, (suite, lineup) in enumerate(tasks):
        columns, alone = frame_columns(lineup), []
        for position, rule in enumerate(suite):
            names = {key: rule.kwargs[key] for key in _COLUMN_ARGUMENTS if key in rule.kwargs}
            if _stacks(rule) and all(name in columns for name in names.values()):
                member = _Member(
                    task, position, {key: columns[name] for key, name in names.items()}
                )
                stacks[_stack_key(rule, member)].append(member)
            else:
                alone.append(position)
        if alone:
            outcomes = validator.validate(frame_of(lineup.values()), [suite[p] for p in alone])
            failed[task] |= {p for p, got in zip(alone, outcomes, strict=True) if not got.success}

    for members in stacks.values():
        rule = tasks[members[0].task][0][members[0].position]
        for member, rows in _run_stack(validator, rule, members):
            unexpected[member.task, member.position] = rows
            if rows.any():
                failed[member.task].add(member.position)

    return [
        Validation(
            [suite[position].description for position in sorted(failed[task])],
            {name: unexpected[task, position] for name, position in _comparisons(suite, lineup)},
        )
        for task, (suite, lineup) in enumerate(tasks)
    ]


def _stacks(rule: Expectation) -> bool:
    return rule.type in _ROW_BY_ROW and not any(key in rule.kwargs for key in _PER_TASK_ARGUMENTS)


def _stack_key(rule: Expectation, member: _Member) -> str:
    arguments = {key: value for key, value in rule.kwargs.items() if key not in member.columns}
    types = [str(values.dtype) for values in member.columns.values()]
    return json.dumps([rule.type, arguments, types], sort_keys=True)


def _run_stack(
    validator: Validator, rule: Expectation, members: Sequence[_Member]
) -> Iterator[tuple[_Member, Mask]]:
    sizes = [len(member) for member in members]
    columns = {key: np.concatenate([m.columns[key] for m in members]) for key in members[0].columns}
    stacked = Expectation(
        rule.type, {**rule.kwargs, **{key: key for key in columns}}, rule.description
    )
    if rule.type == _UNIQUE:
        columns["member"] = np.repeat(np.arange(len(members)), sizes)
        arguments = {"column_list": ["member", "column"], "ignore_row_if": "any_value_is_missing"}
        stacked = Expectation("expect_compound_columns_to_be_unique", arguments, rule.description)

    (outcome,) = validator.validate(frame_of(columns), [stacked])
    wrong = np.zeros(sum(sizes), np.bool_)
    if outcome.unexpected is not None:
        wrong[list(outcome.unexpected)] = True
    elif not outcome.success:  # It could not run, as with a number range on a text column.
        wrong[:] = True
    return zip(members, np.split(wrong, np.cumsum(sizes)[:-1]), strict=True)


def _comparisons(suite: Sequence[Expectation], lineup: Lineup) -> Iterator[tuple[str, int]]:
    """Each `Units` by name, with the position of the expectation that compares it."""
    positions = {rule.kwargs.get("column_A"): position for position, rule in enumerate(suite)}
    for units in (units for trial in lineup.trials for units in trial):
        yield units.name, positions[pair_columns(units.name)[0]]
