"""The ups and downs of a real business, which make unusual rows a poor guide to incidents."""

import numpy as np

from scrubgym.core.streams import Stream
from scrubgym.envs.warehouse.levels import Level
from scrubgym.envs.warehouse.solver.scopes import Condition, label_sets, rows_in
from scrubgym.events.table import Events

_CHANCE_OF_A_LULL = 0.25
_SPREAD = 0.3


def with_variation(events: Events, level: Level, rng: Stream) -> Events:
    """For a while in some scopes, there are fewer rows, or an amount runs high or low."""
    schema, keep = events.schema, np.ones(len(events), np.bool_)
    free = [amount for amount in schema.inputs if amount.master is None]
    factors = {amount.name: np.ones(len(events)) for amount in free}
    choices = [names for names in label_sets(list(schema.label)) if len(names) > 1]
    for _ in range(level.variations if choices else 0):
        row = rng.randrange(len(events))
        scope = tuple(Condition(name, events[name][row]) for name in rng.choice(choices))
        since = events.period - events.period[row]
        rows = np.flatnonzero(
            rows_in(scope, events) & (since >= 0) & (since < rng.randint(*level.window))
        )
        if not free or rng.random() < _CHANCE_OF_A_LULL:
            keep[rows] &= rng.numpy.random(len(rows)) < rng.uniform(0.3, 0.9)
        else:
            factors[rng.choice(free).name][rows] *= rng.lognormvariate(0, _SPREAD)
    varied = events.with_amounts({name: events[name] * factor for name, factor in factors.items()})
    # A row stays as it was if it would leave its range, or if an amount would round to nothing.
    valid = varied.in_range()
    for name in factors:
        valid &= (varied[name] != 0) | (events[name] == 0)
    return events.overwritten(np.flatnonzero(valid), varied.take(valid)).take(keep)
