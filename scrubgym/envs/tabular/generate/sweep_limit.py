"""Limits what the sweep agent can score on a medium or hard task from an author's own table.

Where labels are too rare to be left unstated, an operation's defaults repair typos and lookups too.
Which kinds are routine therefore depends on the table, and is found by running the sweep.
"""

from collections.abc import Callable
from dataclasses import replace

from scrubgym.core.bundle import Bundle
from scrubgym.core.streams import Stream
from scrubgym.envs.tabular.baselines.sweep import SWEEP_CAPS, sweep
from scrubgym.expectations.score import Tally, tally
from scrubgym.expectations.tables.alignment import align
from scrubgym.generation.family import Redraw
from scrubgym.generation.plan import TaskPlan

_MAX_ROUNDS = 6


def swept(bundle: Bundle) -> Tally:
    assert bundle.private is not None
    return tally(align(bundle.task, bundle.private, sweep(bundle.task)))


def within_sweep_cap(
    bundle: Bundle, plan: TaskPlan, draw: Callable[[TaskPlan, Stream], Bundle], rng: Stream
) -> Bundle | None:
    """Return this bundle or a redrawn one that is within the cap, or None if none is found.

    Each round excludes all but one of the kinds that the sweep mostly repaired.
    """
    for round_ in range(_MAX_ROUNDS):
        if (counted := swept(bundle)).score <= SWEEP_CAPS[plan.entry.spec.drawn_difficulty]:
            return bundle
        assert bundle.private is not None
        by_kind = counted.by_kind(ledger := bundle.private.ledger)
        easy = [kind for kind in ledger.kinds if 2 * by_kind[kind].fixed > by_kind[kind].of]
        rng.fork("spared", round_).shuffle(easy)
        plan = replace(plan, held_out=plan.held_out.union(easy[1:] or easy))
        try:
            bundle = draw(plan, rng.fork("round", round_))
        except Redraw:
            break
    return None
