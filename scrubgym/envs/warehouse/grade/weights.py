"""The score, in which every incident counts the same however many rows it hit."""

from collections.abc import Sequence
from itertools import groupby
from posixpath import dirname
from statistics import fmean, median

from scrubgym.core.bundle import Private
from scrubgym.events.table import Mask
from scrubgym.expectations.alignment import Alignment, Units
from scrubgym.expectations.score import Verdicts


def score(private: Private, alignment: Alignment, verdicts: Verdicts) -> float:
    """The mean over the exports. One that was made worse counts as 0, unless none was bettered."""
    exports = groupby(alignment.trials[0], key=lambda units: dirname(units.name))
    progress = [_progress(list(tables), verdicts) for _, tables in exports]
    return fmean(max(0, each) for each in progress) or fmean(progress)


def weighted_progress(incidents: Sequence[Mask], spoilt: int) -> float:
    """From which rows of each incident are still wrong, and how many right rows were made wrong.

    Each of those costs what a row of the median incident earns.
    """
    undone = sum(1 - float(wrong.mean()) for wrong in incidents)
    return (undone - spoilt / median(map(len, incidents))) / len(incidents)


def _progress(tables: Sequence[Units], verdicts: Verdicts) -> float:
    return weighted_progress(
        [verdicts[units.name][rows] for units in tables for rows in units.faults.values()],
        sum(int((verdicts[u.name] & (u.was == u.want)).sum()) for u in tables),
    )
