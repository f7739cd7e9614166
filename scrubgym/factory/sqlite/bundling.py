"""The last step of every goal's draw."""

from collections.abc import Sequence

from scrubgym.errors import ScrubgymError
from scrubgym.factory.orders import Order
from scrubgym.model.bundle import Bundle, Expectation, Files, Private
from scrubgym.model.ledger import Ledger
from scrubgym.model.serial import to_json
from scrubgym.model.sqlite.reconciliation import Reconciliation
from scrubgym.model.sqlite.task import INPUT, Goal
from scrubgym.sandbox import limits

_LARGEST_INPUT = limits.DATABASE // 3
"""An agent needs room for a copy or two."""


def bundle(
    order: Order,
    goal: Goal,
    *,
    brief: str,
    given: bytes,
    answers: Files,
    ledger: Ledger,
    suite: Sequence[Expectation],
) -> Bundle:
    if len(given) > _LARGEST_INPUT:
        raise ScrubgymError(
            f"A database of {order.entry.spec.name} takes {len(given) / limits.MB:.1f} MB, where "
            f"the sandbox has room for {_LARGEST_INPUT / limits.MB:.1f}. Lower `rows` or `columns`."
        )
    graded = goal.report if isinstance(goal, Reconciliation) else goal.rules
    own = order.own_expectations([column.name for column in graded.columns if column.is_number])
    rules = to_json(goal, brief=True)
    return Bundle(
        order.task(brief, rules, {INPUT: given}), Private(rules, answers, ledger, (*suite, *own))
    )
