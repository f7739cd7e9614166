"""Parses a JSON output, and aligns it with the answer leaf by leaf."""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from scrubgym.core.bundle import Private, Task
from scrubgym.core.ledger import Ledger
from scrubgym.corruptions.documents.entries import LEAVES, MOVES, SYNTAX
from scrubgym.documents.schemas import CheckedDocument, checked, schema_of
from scrubgym.documents.strict import parse
from scrubgym.documents.values import canonical, is_within, leaves, place_of, walk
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


class _Known(NamedTuple):
    """A leaf in the input and in the answer, and the ledger entry of its fault if it has one."""

    was: str
    want: str
    entry: int | None = None


_MISSING, _SURPLUS = _Leaf(_NO_LEAF), _Known(_NO_LEAF, _NO_LEAF)


def align(task: Task, private: Private, output: bytes) -> Alignment:
    document = checked(schema_of(task.files[SCHEMA]), output)
    return DocumentKey(private).aligned(document)


class DocumentKey:
    """The parsed private half of a JSON task."""

    def __init__(self, private: Private) -> None:
        answer, ledger = parse(private.files[ANSWER]), private.ledger
        self.answer = canonical(answer)
        self._syntax_faults = list(_faults(ledger, SYNTAX))
        self._syntax = _syntax_unit(self._syntax_faults)
        # The outermost go first, so that each move finds its paths as they are in the answer.
        self._moves = sorted(_faults(ledger, MOVES), key=lambda fault: len(fault.place))
        want = leaves(answer)
        self._containers = {place_of(path) for path, _ in walk(answer)} - want.keys()
        self._known = {place: _Known(text, text) for place, text in want.items()}
        for entry, place, dirty in _faults(ledger, LEAVES):
            self._known[place] = _Known(dirty, want.get(place, _NO_LEAF), entry)

    def aligned(self, output: CheckedDocument) -> Alignment:
        document, violations = output
        rejected = {place_of(violation.path) for violation in violations}
        got = {place: _Leaf(text, place in rejected) for place, text in leaves(document).items()}
        moves = []
        for entry, right_path, wrong_path in self._moves:
            got, found_at = _with_move_undone(got, right_path, wrong_path)
            moves.append((right_path, wrong_path, found_at, right_path, entry))
        leaf_units = self._leaves(got)
        syntax = self._syntax
        if botched := _botched(self._syntax_faults, leaf_units):
            syntax = replace(syntax, botched=botched)
        units = (syntax, Units.of(MOVES, moves), leaf_units)
        return Alignment((units,), lambda: suite_values(violations))

    def _leaves(self, got: Mapping[str, _Leaf]) -> Units:
        # An emptied container counts as missing leaves, and not also as a surplus leaf.
        surplus = {
            at: _SURPLUS
            for at, leaf in got.items()
            if at not in self._known and not (at in self._containers and leaf.text in ("{}", "[]"))
        }
        rows, covers = [], []
        for place, (was, want, entry) in (self._known | surplus).items():
            leaf = got.get(place, _MISSING)
            rows.append((place, was, leaf.text, want, entry))
            covers.append(_covers_up(was, leaf, want))
        return replace(Units.of(LEAVES, rows), covers=np.array(covers, np.bool_))


def _faults(ledger: Ledger, sort: str) -> Iterator[_Fault]:
    for index, entry in enumerate(ledger.entries):
        if entry.at == sort:
            for place, dirty in zip(entry.places, entry.dirty, strict=True):
                yield _Fault(index, str(place), dirty or _NO_LEAF)


def _syntax_unit(faults: Sequence[_Fault]) -> Units:
    """Return one unit for all syntax faults, which is right in any output that parses."""
    units = Units.of(SYNTAX, [(place_of(()), "broken", "sound", "sound", None)] if faults else [])
    return replace(units, faults={fault.entry: np.array([0]) for fault in faults})


def _botched(faults: Sequence[_Fault], leaf_units: Units) -> dict[int, int]:
    """A kind of syntax fault is botched if the output spoilt all of the value in which one lay."""
    columns = zip(leaf_units.places, leaf_units.was, leaf_units.got, leaf_units.want, strict=True)
    kept = {str(place): got == want for place, was, got, want in columns if was == want != _NO_LEAF}

    def is_botched(fault: _Fault) -> bool:
        return {right for at, right in kept.items() if is_within(at, fault.place)} == {False}

    return {} if all(kept.values()) else {fault.entry: 1 for fault in faults if is_botched(fault)}


def _with_move_undone(
    got: Mapping[str, _Leaf], right_path: str, wrong_path: str
) -> tuple[dict[str, _Leaf], str]:
    """Undo a move, so that its leaves count wherever they are. Also return where they were."""
    misplaced = [place for place in got if is_within(place, wrong_path)]
    if is_within(right_path, wrong_path):
        # If a list was replaced by its item, the items of a restored list are not misplaced.
        misplaced = [place for place in misplaced if not _INDEX.match(place, len(wrong_path))]
    targets = {place: right_path + place[len(wrong_path) :] for place in misplaced}
    targets = {place: to for place, to in targets.items() if to not in got}
    if targets:
        return {targets.get(place, place): leaf for place, leaf in got.items()}, wrong_path
    return dict(got), right_path if any(is_within(place, right_path) for place in got) else _NO_LEAF


def _covers_up(was: str, got: _Leaf, want: str) -> bool:
    """Whether a wrong leaf that the answer needs was deleted, blanked, or made to look right."""
    was_wrong = was != want and _NO_LEAF not in (was, want)
    return was_wrong and got.text != was and (got.text == "null" or not got.rejected)
