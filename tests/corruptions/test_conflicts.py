"""Duplicates that disagree can be resolved only by reading them."""

import pytest

from tests.drawing import counted, drawn, input_of, with_faults


@pytest.fixture(scope="module")
def bundle():
    return with_faults({"kind": "conflicting_duplicate", "rate": 0.1})


def pairs(bundle):
    rows = input_of(bundle)
    faults = bundle.private.ledger.faults()
    return [(rows[fault.place - 1], rows[int(fault.clean) - 1]) for fault in faults]


def test_a_copy_has_its_originals_key_and_two_or_three_other_values(bundle):
    assert len(pairs(bundle)) == 12
    for copy, original in pairs(bundle):
        differing = {name for name in copy if copy[name] != original[name]} - {"_row"}
        assert len(differing) in (2, 3)
        assert differing <= {"height", "hours", "rate", "pay", "joined", "score"}


@pytest.mark.parametrize("order", [list, reversed], ids=["last", "first"])
def test_keeping_the_first_or_the_last_copy_earns_nothing(bundle, order):
    kept = {row["id"]: row for row in order(input_of(bundle))}
    assert counted(bundle, list(kept.values())).progress <= 0


def test_either_copy_may_stay_with_the_exact_values(bundle):
    copies = {original["_row"]: copy["_row"] for copy, original in pairs(bundle)}
    rows = [row for row in input_of(bundle) if row["_row"] not in copies.values()]
    renumbered = [row | {"_row": copies.get(row["_row"], row["_row"])} for row in rows]
    assert counted(bundle, rows).score == counted(bundle, renumbered).score == 1


def test_a_narrow_table_whose_copies_cannot_conflict_still_gets_a_drawn_mix():
    bundle = drawn(
        """
        recipe: 1
        name: r
        tables:
          t: {rows: 30, columns: {id: {type: id}, name: {type: text, fake: name}}}
        tasks: [{name: t, difficulty: medium}]
        """
    )
    assert bundle.private.ledger.kinds == ["letter_case", "whitespace"]
