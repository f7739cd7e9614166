"""An output aligned with the answer, unit by unit. Every family is graded from this structure."""

from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from numpy.typing import NDArray

from scrubgym.core.bundle import Expectation
from scrubgym.tables.table import Cells, Indices, Mask

SAME_AS_ANSWER = "expect_column_pair_values_to_be_equal"


@dataclass(frozen=True)
class Units:
    """Units of one sort, such as one column's cells, as parallel arrays of canonical text.

    A null value is the empty string. None in `got` means that the output lacks the unit altogether.
    """

    name: str
    places: Sequence[int | str]
    was: Cells
    got: Cells
    want: Cells
    covers: Mask
    """Marks the units where a wrong `got` hides a fault, and therefore counts twice."""
    faults: Mapping[int, Indices] = field(default_factory=dict)
    """The positions of each ledger entry's units, by the entry's index."""
    description: str | None = None
    """Describes their comparison with the answer, for stored suites that predate it."""
    botched: Mapping[int, int] = field(default_factory=dict)
    """How many of each entry's units are right only through a repair that destroyed other data."""
    unlisted: int = 0
    """How many units are left out, because they are right in both the input and the output."""

    @classmethod
    def of(
        cls, name: str, units: Sequence[tuple[int | str, str, str | None, str, int | None]]
    ) -> "Units":
        """Build from (place, was, got, want, ledger entry) tuples, none of which hides a fault."""
        places, *texts, entries = list(zip(*units, strict=True)) or [()] * 5
        was, got, want = (np.fromiter(column, object) for column in texts)
        positions = defaultdict(list)
        for position, entry in enumerate(entries):
            if entry is not None:
                positions[entry].append(position)
        faults = {entry: np.array(own) for entry, own in positions.items()}
        return cls(name, places, was, got, want, np.zeros(len(places), np.bool_), faults)


@dataclass(frozen=True)
class Alignment:
    """An output's units, each paired with its value in the input and in the answer."""

    trials: tuple[tuple[Units, ...], ...]
    """The units of each trial, usually one.

    If an output is tried on several data sets, the worst trial counts.
    """
    values: Callable[[], Mapping[str, NDArray[Any]]]
    """Returns the equally long columns that the public expectations check.

    Scoring does not call it.
    """
    rows_lost: int = 0


def pair_columns(name: str) -> tuple[str, str]:
    return f"{name} [got]", f"{name} [want]"


def same_as_answer(name: str, description: str) -> Expectation:
    """Return the private expectation that the `Units` of this name equal the answer."""
    got, want = pair_columns(name)
    return Expectation(SAME_AS_ANSWER, {"column_A": got, "column_B": want}, description)


def completed(suite: Sequence[Expectation], alignment: Alignment) -> list[Expectation]:
    """Return a stored suite with the comparisons that later scoring versions added."""
    compared = {rule.kwargs.get("column_A") for rule in suite}
    added = (
        same_as_answer(units.name, units.description)
        for trial in alignment.trials
        for units in trial
        if units.description and pair_columns(units.name)[0] not in compared
    )
    return [*suite, *added]


def frame_columns(alignment: Alignment) -> dict[str, NDArray[Any]]:
    """Return every column that a bundle's suite needs. The arrays differ in length."""
    columns = dict(alignment.values())
    for units in (units for trial in alignment.trials for units in trial):
        columns.update(zip(pair_columns(units.name), (units.got, units.want), strict=True))
    return columns
