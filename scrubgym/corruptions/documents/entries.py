"""Converts JSON faults to ledger entries, whose `at` is `syntax`, `leaves` or `moves`."""

from collections.abc import Iterable, Iterator
from itertools import groupby

from scrubgym.core.ledger import LedgerEntry
from scrubgym.corruptions.documents.base import json_corruptions
from scrubgym.corruptions.documents.faults import ContentFault, Moved
from scrubgym.documents.values import leaves, place_of

SYNTAX, LEAVES, MOVES = "syntax", "leaves", "moves"

FaultRecord = tuple[str, str, str, str | None, str | None]
"""A fault's kind, its type of unit, its location, its clean value and its dirty value."""


def content_records(faults: Iterable[tuple[str, ContentFault]]) -> Iterator[FaultRecord]:
    """Yield a record for each moved value and each changed leaf.

    For a move, clean and dirty are locations. For a leaf they are canonical text, or None where the
    leaf is absent.
    """
    for kind, fault in faults:
        if isinstance(fault, Moved):
            yield (
                kind,
                MOVES,
                place_of(fault.path),
                place_of(fault.path),
                place_of(fault.wrong_path),
            )
        else:
            clean, dirty = leaves(fault.clean, fault.path), leaves(fault.dirty, fault.path)
            yield from ((kind, LEAVES, at, clean.get(at), dirty.get(at)) for at in clean | dirty)


def entries_of(records: Iterable[FaultRecord]) -> tuple[LedgerEntry, ...]:
    entries = []
    for (kind, at), group in groupby(sorted(records, key=lambda r: r[:2]), key=lambda r: r[:2]):
        _, _, places, clean, dirty = zip(*group, strict=True)
        entries.append(
            LedgerEntry(kind, at, json_corruptions()[kind].repair, (), places, clean, dirty)
        )
    return tuple(entries)
