"""A fault looks like its neighbours, and never takes its own witness with it."""

import re
import statistics
from collections import Counter
from decimal import ROUND_HALF_UP, Decimal

import pytest

from scrubgym.corruptions.tables.typos import nearest_label
from tests.drawing import HARD, MEDIUM, answer_of, built_in, drawn, input_of, people, with_faults


def faults(bundle):
    return list(bundle.private.ledger.faults())


@pytest.mark.parametrize(
    ("kind", "at"),
    [
        ("outlier", "score"),
        ("outlier", "height"),
        ("unit_scale", "rate"),
        ("broken_formula", "pay"),
    ],
)
def test_a_wrong_number_has_the_decimals_of_the_right_one(kind, at):
    for fault in faults(with_faults({"kind": kind, "at": at, "rate": 0.3})):
        assert len(fault.dirty.partition(".")[2]) == len(fault.clean.partition(".")[2])


@pytest.mark.parametrize("kind", ["keyboard_typo", "ocr_typo", "letter_case", "abbreviation"])
def test_labels_in_another_script_really_change(kind):
    damaged = faults(with_faults({"kind": kind, "at": "team", "rate": 0.6}))
    assert any(fault.clean == "Логистика" for fault in damaged)
    assert all(fault.dirty != fault.clean for fault in damaged)


@pytest.mark.parametrize(
    ("typo", "meant"),
    [("Australla", "Australia"), ("Austrlia", None), ("N/A", None), ("Brazil", None), ("DK", None)],
)
def test_a_typo_resolves_to_a_label_only_if_that_one_is_nearest(typo, meant):
    assert nearest_label(typo, ["Australia", "Austria", "DE", "NA"]) == meant


def test_each_style_of_numeric_date_includes_one_that_shows_its_order():
    options = {"kind": "date_format", "formats": ["%m/%d/%Y", "%d.%m.%Y", "%Y%m%d"], "rate": 0.04}
    for index in range(15):
        written = [fault.dirty for fault in faults(with_faults(options, index=index))]
        for mark, place in (("/", 1), (".", 0)):
            days = [int(text.split(mark)[place]) for text in written if mark in text]
            assert not days or max(days) > 12


def test_one_row_never_loses_two_terms_of_a_formula():
    bundle = with_faults({"kind": "blank", "at": ["hours", "rate", "pay"], "rate": 0.3})
    assert len(faults(bundle)) == 108
    assert all([row["hours"], row["rate"], row["pay"]].count("") <= 1 for row in input_of(bundle))


def test_a_lost_value_becomes_the_median_of_the_valid_input_copies_included():
    bundle = with_faults(
        {"kind": "duplicate_row", "rate": 0.3},
        *(
            {"kind": kind, "at": "height", "rate": 0.1}
            for kind in ("blank", "outlier", "unit_suffix")
        ),
    )
    cells = [row["height"] for row in input_of(bundle)]
    valid = [Decimal(cell) for cell in cells if cell.isdigit() and 140 <= int(cell) <= 210]
    median = str(statistics.median(valid).quantize(Decimal(1), ROUND_HALF_UP))
    answer = {int(row["_row"]): row["height"] for row in answer_of(bundle)}
    lost = [fault.place for fault in faults(bundle) if fault.kind in ("blank", "outlier")]
    assert {answer[place] for place in lost} == {median}


def test_a_row_that_loses_a_droppable_value_is_not_in_the_answer():
    bundle = drawn(
        """
        recipe: 1
        name: r
        tables:
          t: {rows: 40, columns: {id: {type: id}, n: {type: int, min: 1, max: 9, if_lost: drop}}}
        tasks: [{name: t, corruptions: [{kind: blank, rate: 0.1}]}]
        """
    )
    assert answer_of(bundle) == [row for row in input_of(bundle) if row["n"]]
    assert len(answer_of(bundle)) == 36


def test_where_labels_are_unstated_each_stays_commoner_than_any_misspelling():
    bundle = with_faults({"kind": "letter_case", "at": "city", "rate": 0.9}, unstated=["labels"])
    counts = Counter(row["city"] for row in input_of(bundle))
    labels = {"Lyon", "Paris", "Windhoek", "Oslo"}
    assert "Windhoek" not in bundle.task.brief.split("Rules:")[0]
    assert min(counts[label] for label in labels) > max(
        n for v, n in counts.items() if v not in labels
    )


def test_faults_can_depend_on_the_value():
    hit = faults(with_faults({"kind": "blank", "at": "rate", "rate": 0.2, "where": "by_value"}))
    assert statistics.mean(float(fault.clean) for fault in hit) > 280  # The column's mean is 206.


def test_faults_can_depend_on_another_column():
    options = {
        "kind": "whitespace",
        "at": "name",
        "rate": 0.2,
        "where": "by_column",
        "by": "active",
    }
    sides = Counter(
        r["active"] for r in input_of(with_faults(options)) if re.search(r"^\s|\s$", r["name"])
    )
    assert max(sides.values()) >= 0.9 * sides.total()


def test_faults_can_come_in_bursts():
    def neighbours(where):
        options = {"kind": "whitespace", "at": "name", "rate": 0.2, "where": where}
        rows = {fault.place for fault in faults(with_faults(options))}
        return sum(row + 1 in rows for row in rows)

    assert neighbours("bursts") >= 15
    assert neighbours("random") <= 9


def test_whitespace_can_stack_on_another_fault():
    bundle = with_faults(
        {"kind": "whitespace", "at": "team", "where": "stacked"},
        {"kind": "keyboard_typo", "at": "team", "rate": 0.1},
    )
    typos = {f.place: f.dirty for f in faults(bundle) if f.kind == "keyboard_typo"}
    spaces = [f for f in faults(bundle) if f.kind == "whitespace"]
    assert len(spaces) == 6
    assert all(fault.clean == typos[fault.place] for fault in spaces)


@pytest.mark.parametrize("name", [MEDIUM, HARD])
def test_decoys_are_in_the_input_and_are_right(name):
    kinds = set()
    for bundle in (built_in(name, index) for index in range(12)):
        given = {int(row["_row"]): row for row in input_of(bundle)}
        damaged = {(fault.at, fault.place) for fault in faults(bundle)}
        for decoy in bundle.private.ledger.decoys:
            kinds.add(decoy.kind)
            assert given[decoy.place][decoy.at]
            assert (decoy.at, decoy.place) not in damaged
    assert kinds == {"blank_looking_label", "true_extreme", "namesake"}


NARROW = """
    recipe: 1
    name: r
    tables:
      t:
        rows: 20
        columns:
          a: {type: int, min: 1, max: 12, if_lost: median}
          b: {type: choice, values: [Alpha, Bravo, Charlie, Delta, Echo, Foxtrot, Golf, Hotel]}
          c: {type: bool}
    tasks: [{name: t, corruptions: [{kind: blank, at: a, rate: 0.15}]}]
"""


def test_filling_never_leaves_the_answer_with_two_rows_the_same():
    for bundle in (drawn(NARROW, index) for index in range(30)):
        rows = [(row["a"], row["b"], row["c"]) for row in answer_of(bundle)]
        assert len(set(rows)) == len(rows) or "No two rows are the same" not in bundle.task.brief


def test_a_column_that_never_varies_is_not_asked_to_be_scaled():
    constant = people(difficulty="hard").replace("min: 140, max: 210", "min: 170, max: 170")
    assert "Scale" not in drawn(constant.replace("min: 0, max: 900", "min: 1, max: 1")).task.brief
