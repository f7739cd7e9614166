"""The score, which is `1 - wrong_after / wrong_before` (the progress), floored at 0."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from scrubgym.core.ledger import Ledger
from scrubgym.core.results import Fixed
from scrubgym.expectations.alignment import Alignment, Units
from scrubgym.tables.table import Mask

Verdicts = Mapping[str, Mask]
"""Which units are wrong, by the name of their `Units`."""


def progress(wrong_before: int, wrong_after: int) -> float:
    return (wrong_before - wrong_after) / wrong_before


def bounded(progress: float) -> float:
    """Map progress to a value above -1 without clipping, so that a worse output still earns
    less.
    """
    return progress if progress >= 0 else progress / (1 - progress)


@dataclass(frozen=True)
class Tally:
    wrong_before: int
    wrong_after: int
    progress: float
    """The score before it is floored at 0."""
    changed: int
    fixed: int
    spoilt: int
    by_entry: Mapping[int, tuple[int, int]]
    """The units fixed and the total units of each ledger entry, by the entry's index."""

    @property
    def score(self) -> float:
        return max(0.0, self.progress)

    @property
    def precision(self) -> float:
        return self.fixed / self.changed if self.changed else 0.0

    @property
    def recall(self) -> float:
        return self.fixed / self.wrong_before

    @property
    def f1(self) -> float:
        return 2 * self.fixed / (self.changed + self.wrong_before)

    def by_kind(self, ledger: Ledger) -> dict[str, Fixed]:
        fixed, units = Counter[str](), Counter[str]()
        for entry, (mended, count) in self.by_entry.items():
            fixed[ledger.entries[entry].kind] += mended
            units[ledger.entries[entry].kind] += count
        return {kind: Fixed(fixed=fixed[kind], of=units[kind]) for kind in sorted(units)}


def compared(alignment: Alignment) -> Verdicts:
    """Return which units are wrong, by comparing each with the answer."""
    return {units.name: units.got != units.want for trial in alignment.trials for units in trial}


def tally(alignment: Alignment, verdicts: Verdicts | None = None) -> Tally:
    """Count the units of the worst trial. Without `verdicts`, units are compared directly."""
    if verdicts is None:
        verdicts = compared(alignment)
    return min((_tally(trial, verdicts) for trial in alignment.trials), key=lambda t: t.progress)


def _tally(trial: Sequence[Units], verdicts: Verdicts) -> Tally:
    wrong = np.concatenate([verdicts[units.name] for units in trial])
    was_wrong = np.concatenate([units.was != units.want for units in trial])
    changed = np.concatenate([units.got != units.was for units in trial])
    covers = np.concatenate([units.covers for units in trial])
    wrong_before, wrong_after = _count(was_wrong), _count(wrong) + _count(wrong & covers)
    # An empty output has no surplus rows or keys either, but it has not repaired them.
    kept = (~was_wrong & ~wrong).any() or any(units.unlisted for units in trial)
    kept_nothing = wrong_after > wrong_before and not kept
    by_entry = {}
    for units in trial:
        for entry, positions in units.faults.items():
            right = _count(~verdicts[units.name][positions]) - units.botched.get(entry, 0)
            by_entry[entry] = 0 if kept_nothing else right, len(positions)
    return Tally(
        wrong_before=wrong_before,
        wrong_after=wrong_after,
        progress=progress(wrong_before, wrong_after),
        changed=_count(changed),
        fixed=0 if kept_nothing else _count(was_wrong & ~wrong),
        spoilt=_count(~was_wrong & wrong),
        by_entry=by_entry,
    )


def _count(mask: Mask) -> int:
    return int(np.count_nonzero(mask))
