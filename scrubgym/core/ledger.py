"""The record of the faults injected into a seed, used to tell which ones an output repaired."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Literal

Place = int | str
"""A row's `_row` in a table, or a path in a JSON document."""

Repair = Literal["restore", "empty", "median", "mean", "mode", "drop", "transform"]
"""The repair that the brief asks for: restoring the clean value, applying the policy for a lost
value, or making a requested transform.
"""

REAL_ERROR = "real_error"
"""The kind of a fault that was already in a user's file, and was not injected."""


@dataclass(frozen=True)
class Fault:
    kind: str
    at: str | None
    place: Place
    clean: str | None
    dirty: str | None


@dataclass(frozen=True)
class LedgerEntry:
    """The faults that one corruption left in one column, as parallel lists.

    Added rows have no column: `at` is None, and `clean` holds the `_row` of the row that each one
    copies, if any.
    """

    kind: str
    at: str | None
    repair: Repair
    operations: tuple[str, ...]
    """The action types that suit these faults."""
    places: tuple[Place, ...] = ()
    clean: tuple[str | None, ...] = ()
    dirty: tuple[str | None, ...] = ()


@dataclass(frozen=True)
class Decoy:
    """A value that looks dirty but is correct."""

    kind: str
    at: str
    place: Place


@dataclass(frozen=True)
class Ledger:
    """The faults that were injected into one task, and the decoys among its correct values."""

    entries: tuple[LedgerEntry, ...]
    decoys: tuple[Decoy, ...] = ()
    own_mix: bool = False
    """Whether the recipe's author chose the corruptions, in which case the mix was not balanced."""

    @property
    def kinds(self) -> list[str]:
        """The corruptions in use, leaving out requested transforms."""
        return sorted({entry.kind for entry in self.entries if entry.repair != "transform"})

    def faults(self) -> Iterator[Fault]:
        """Yield each fault of each entry."""
        for entry in self.entries:
            for place, clean, dirty in zip(entry.places, entry.clean, entry.dirty, strict=True):
                yield Fault(entry.kind, entry.at, place, clean, dirty)
