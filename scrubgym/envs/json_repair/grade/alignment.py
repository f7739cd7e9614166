"""Parses a JSON output, and aligns it with the answer leaf by leaf."""

import re
from collections.abc import Iterator, Mapping
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from scrubgym.core.bundle import Private, Task
from scrubgym.core.ledger import Ledger
from scrubgym.corruptions.documents.entries import LEAVES, MOVES, SYNTAX
from scrubgym.documents.schemas import CheckedDocument, checked, schema_of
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
    return align_checked(private, checked(schema_of(task.files[SCHEMA]), output))


def align_checked(private: Private, output: CheckedDocument) -> Alignment:
    """Align an output that has already been parsed and validated."""
    (document, violations), ledger = output, private.ledger
    rejected = {place_of(violation.path) for violation in violations}
    got = {place: _Leaf(text, place in rejected) for place, text in leaves(document).items()}

    moves = []
    # The outermost go first, so that each move finds its paths as they are in the answer.
    for entry, right_path, wrong_path in sorted(
        _faults(ledger, MOVES), key=lambda fault: len(fault.place)
    ):
        got, found_at = _with_move_undone(got, right_path, wrong_path)
        moves.append((right_path, wrong_path, found_at, right_path, entry))
    answer = parse(private.files[ANSWER])
    leaf_units = _leaves(answer, got, ledger)
    units = (_syntax(ledger, leaf_units), Units.of(MOVES, moves), leaf_units)
    return Alignment((units,), lambda: suite_values(violations))


def _faults(ledger: Ledger, sort: str) -> Iterator[_Fault]:
    for index, entry in enumerate(ledger.entries):
        if entry.at == sort:
            for place, dirty in zip(entry.places, entry.dirty, strict=True):
                yield _Fault(index, str(place), dirty or _NO_LEAF)


def _syntax(ledger: Ledger, leaf_units: Units) -> Units:
    """Return one unit for all syntax faults, which is right in any output that parses.

    A kind of fault is botched if the output spoilt all of the value in which such a fault lay.
    """
    entries = [fault.entry for fault in _faults(ledger, SYNTAX)]
    units = Units.of(SYNTAX, [(place_of(()), "broken", "sound", "sound", None)] if entries else [])
    columns = zip(leaf_units.places, leaf_units.was, leaf_units.got, leaf_units.want, strict=True)
    kept = {str(place): got == want for place, was, got, want in columns if was == want != _NO_LEAF}

    def is_botched(fault: _Fault) -> bool:
        return {right for at, right in kept.items() if is_within(at, fault.place)} == {False}

    suspects = () if all(kept.values()) else _faults(ledger, SYNTAX)
    botched = {fault.entry: 1 for fault in suspects if is_botched(fault)}
    return replace(units, faults={entry: np.array([0]) for entry in entries}, botched=botched)


def _with_move_undone(
    got: Mapping[str, _Leaf], right_path: str, wrong_path: str
) -> tuple[dict[str, _Leaf], str]:
    """Undo a move, so that its leaves count wherever they are. Also return where they were."""

    def is_misplaced(place: str) -> bool:
        # If a list was replaced by its item, the items of a restored list are not misplaced.
        in_a_list = is_within(right_path, wrong_path) and _INDEX.match(place, len(wrong_path))
        return is_within(place, wrong_path) and not in_a_list

    targets = {place: right_path + place[len(wrong_path) :] for place in got if is_misplaced(place)}
    targets = {place: to for place, to in targets.items() if to not in got}
    if targets:
        return {targets.get(place, place): leaf for place, leaf in got.items()}, wrong_path
    return dict(got), right_path if any(is_within(place, right_path) for place in got) else _NO_LEAF


def _leaves(answer: JsonValue, got: Mapping[str, _Leaf], ledger: Ledger) -> Units:
    want = leaves(answer)
    faults = {fault.place: fault for fault in _faults(ledger, LEAVES)}
    # An emptied container counts as missing leaves, and not also as a surplus leaf.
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
