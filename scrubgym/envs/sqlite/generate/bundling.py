"""Packs a drawn task into a bundle, which is the last step for every goal."""

from collections.abc import Sequence

from scrubgym.core.bundle import Bundle, Expectation, Files, Private
from scrubgym.core.ledger import Ledger
from scrubgym.core.serial import to_json
from scrubgym.envs.sqlite.goals.reconciliation import Reconciliation
from scrubgym.envs.sqlite.task import INPUT, Goal
from scrubgym.errors import ScrubgymError
from scrubgym.generation.plan import TaskPlan
from scrubgym.sandbox.sql import limits

_MAX_INPUT = limits.DATABASE // 3
"""The largest input, which leaves an agent room for a copy or two."""


def bundle(
    plan: TaskPlan,
    goal: Goal,
    *,
    brief: str,
    given: bytes,
    answers: Files,
    ledger: Ledger,
    suite: Sequence[Expectation],
) -> Bundle:
    if len(given) > _MAX_INPUT:
        raise ScrubgymError(
            f"A database of {plan.entry.spec.name} takes {len(given) / limits.MB:.1f} MB, where "
            f"the sandbox has room for {_MAX_INPUT / limits.MB:.1f}. Lower `rows` or `columns`."
        )
    graded = goal.report if isinstance(goal, Reconciliation) else goal.rules
    own = plan.own_expectations([column.name for column in graded.columns if column.is_number])
    rules = to_json(goal, brief=True)
    return Bundle(
        plan.task(brief, rules, {INPUT: given}), Private(rules, answers, ledger, (*suite, *own))
    )
