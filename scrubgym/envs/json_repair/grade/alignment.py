"""A JSON output, parsed and set beside its answer leaf by leaf."""

import re
from collections.abc import Iterator, Mapping
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from scrubgym.core.bundle import Private, Task
from scrubgym.core.ledger import Ledger
from scrubgym.corruptions.documents.entries import LEAVES, MOVES, SYNTAX
from scrubgym.documents.schemas import checked, schema_of
from scrubgym.documents.strict import parse
from scrubgym.documents.values import JsonValue, is_within, leaves, place_of, walk
from scrubgym.envs.json_repair.grade.suite import suite_values
from scrubgym.envs.json_repair.task import ANSWER, SCHEMA
from scrubgym.expectations.alignment import Alignment, Units

_NO_LEAF = ""
_INDEX = re.compile(r"\[[0-9]")


class _Leaf(NamedTuple):
    text: str
    rejected: bool = False


class _Fault(NamedTuple):
    entry: int
    place: str
    dirty: str


def align(task: Task, private: Private, output: bytes) -> Alignment:
    (document, violations), ledger = checked(schema_of(task.files[SCHEMA]), output), private.ledger
    rejected = {place_of(violation.path) for violation in violations}
    got = {place: _Leaf(text, place in rejected) for place, text in leaves(document).items()}

    moves = []
    # Outermost first, so that each move finds its places as they are in the answer.
    for entry, home, astray in sorted(_faults(ledger, MOVES), key=lambda fault: len(fault.place)):
        got, found_at = _brought_home(got, home, astray)
        moves.append((home, astray, found_at, home, entry))
    answer = parse(private.files[ANSWER])
    units = (_syntax(ledger), Units.of(MOVES, moves), _leaves(answer, got, ledger))
    return Alignment((units,), lambda: suite_values(violations))


def _faults(ledger: Ledger, sort: str) -> Iterator[_Fault]:
    for index, entry in enumerate(ledger.entries):
        if entry.at == sort:
            for place, dirty in zip(entry.places, entry.dirty, strict=True):
                yield _Fault(index, str(place), dirty or _NO_LEAF)


def _syntax(ledger: Ledger) -> Units:
    """All broken syntax is one unit, and an output that parses has mended it."""
    entries = [fault.entry for fault in _faults(ledger, SYNTAX)]
    units = Units.of(SYNTAX, [(place_of(()), "broken", "sound", "sound", None)] if entries else [])
    return replace(units, faults={entry: np.array([0]) for entry in entries})


def _brought_home(got: Mapping[str, _Leaf], home: str, astray: str) -> tuple[dict[str, _Leaf], str]:
    """The leaves with a move undone, so that they count wherever they were; and where that was."""

    def is_astray(place: str) -> bool:
        # Where an item stood in for its list, the items of a real list are not that item.
        in_a_list = is_within(home, astray) and _INDEX.match(place, len(astray))
        return is_within(place, astray) and not in_a_list

    homes = {place: home + place[len(astray) :] for place in got if is_astray(place)}
    homes = {place: to for place, to in homes.items() if to not in got}
    if homes:
        return {homes.get(place, place): leaf for place, leaf in got.items()}, astray
    return dict(got), home if any(is_within(place, home) for place in got) else _NO_LEAF


def _leaves(answer: JsonValue, got: Mapping[str, _Leaf], ledger: Ledger) -> Units:
    want = leaves(answer)
    faults = {fault.place: fault for fault in _faults(ledger, LEAVES)}
    # An emptied container has lost its leaves, and is not a surplus leaf as well.
    containers = {place_of(path) for path, _ in walk(answer)} - want.keys()
    surplus = [
        at for at, leaf in got.items() if not (at in containers and leaf.text in ("{}", "[]"))
    ]

    rows, covers = [], []
    for place in dict.fromkeys([*want, *faults, *surplus]):
        right, fault = want.get(place, _NO_LEAF), faults.get(place)
        was, leaf = fault.dirty if fault else right, got.get(place, _Leaf(_NO_LEAF))
        rows.append((place, was, leaf.text, right, fault.entry if fault else None))
        covers.append(_covers_up(was, leaf, right))
    return replace(Units.of(LEAVES, rows), covers=np.array(covers, np.bool_))


def _covers_up(was: str, got: _Leaf, want: str) -> bool:
    """Whether a wrong leaf that the answer needs was deleted, blanked, or made to look right."""
    was_wrong = was != want and _NO_LEAF not in (was, want)
    return was_wrong and got.text != was and (got.text == "null" or not got.rejected)
