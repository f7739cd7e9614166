"""Rows that really repeat, and rows that were rightly rejected. They punish a blanket repair."""

from collections.abc import Sequence
from statistics import median

import numpy as np

from scrubgym.core.streams import Stream
from scrubgym.corruptions.events.base import RepeatedRows
from scrubgym.corruptions.events.kinds.lost_rows import LostRows
from scrubgym.envs.warehouse.generate.placing import Placement
from scrubgym.events.table import Events, Mask

ORDER = "[order]"
"""An extra column that orders the rows of one time, so that identical rows lie side by side."""
_USUAL_SHARE = 0.02


def with_usual_share(clean: Events, rng: Stream) -> Events:
    """Also puts the rows in order of time."""
    void, repeated = rng.numpy.random((2, len(clean))) < _USUAL_SHARE
    events = clean.with_columns({ORDER: clean.fingerprints * np.uint64(rng.getrandbits(64) | 1)})
    events = events.with_present(~void).joined(events.take(repeated & ~void))
    return events.take(np.lexsort((events[ORDER], events.time)))


def with_enough(truth: Events, placements: Sequence[Placement], free: Mask, rng: Stream) -> Events:
    """Adds more, until dropping all repeats or restoring all rejects costs more than it earns."""

    def lacking(kind: type) -> int:
        sizes = [each.wrong for each in placements if isinstance(each.incident, kind)]
        cost = len(sizes) * max(*sizes, median(each.wrong for each in placements)) if sizes else 0
        return max(0, round(cost - _USUAL_SHARE * len(truth) / 2))

    rows = rng.numpy.permutation(np.flatnonzero(free & truth.present))
    void, repeated, _ = np.split(rows, np.cumsum([lacking(LostRows), lacking(RepeatedRows)]))
    present = truth.present.copy()
    present[void] = False
    return truth.with_present(present).joined(truth.take(repeated))
