"""Keeping a medium or hard task on an author's own table from solving itself.

Where labels are too rare to be left unstated, an operation's defaults mend typos and lookups too.
So which kinds are routine depends on the table, and is found by trying.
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


def beyond_sweeping(
    bundle: Bundle, plan: TaskPlan, draw: Callable[[TaskPlan, Stream], Bundle], rng: Stream
) -> Bundle | None:
    """This bundle or a harder one. Each round bars all but one of the kinds that were swept up."""
    for round_ in range(_MAX_ROUNDS):
        if (counted := swept(bundle)).score <= SWEEP_CAPS[bundle.task.difficulty]:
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
