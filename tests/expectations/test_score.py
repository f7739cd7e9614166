"""Each rule of the score, with the count that it should give worked out by hand."""

import json
import random

import pytest

from tests.drawing import (
    NAMES,
    answer_of,
    built_in,
    counted,
    csv_of,
    edited,
    input_of,
    with_faults,
    wrong_cells,
)

COLUMNS = 14
N = 24


@pytest.fixture(scope="module")
def bundle():
    """Four corruptions of six cells each, on 120 rows."""
    return with_faults(
        {"kind": "date_format", "at": "joined"},
        {"kind": "whitespace", "at": "name"},
        {"kind": "flipped_sign", "at": "height"},
        {"kind": "letter_case", "at": "city"},
    )


def a_clean_row(bundle):
    dirty = {row for row, _, _ in wrong_cells(bundle)}
    return next(row for row in answer_of(bundle) if row["_row"] not in dirty)


def first_wrong(bundle, name):
    return next(cell for cell in wrong_cells(bundle) if cell[1] == name)


@pytest.mark.parametrize("k", [0, 1, 7, N])
def test_mending_k_of_n_cells_scores_k_over_n(bundle, k):
    assert len(wrong_cells(bundle)) == N
    assert counted(bundle, edited(input_of(bundle), wrong_cells(bundle)[:k])).score == k / N


def test_a_spoilt_cell_cancels_a_mended_one(bundle):
    spoilt = (a_clean_row(bundle)["_row"], "name", "Someone Else")
    result = counted(bundle, edited(input_of(bundle), [*wrong_cells(bundle)[:7], spoilt]))
    assert (result.score, result.spoilt) == (6 / N, 1)
    assert (result.precision, result.recall, result.f1) == (7 / 8, 7 / N, 14 / 32)


@pytest.mark.parametrize(("value", "cost"), [("", 2), ("141", 2), ("tall", 1), ("9000", 1)])
def test_covering_up_counts_twice(bundle, value, cost):
    row, name, _ = first_wrong(bundle, "height")
    assert counted(bundle, edited(answer_of(bundle), [(row, name, value)])).wrong_after == cost


def test_a_lost_row_or_column_is_all_of_its_cells(bundle):
    answer = answer_of(bundle)
    assert counted(bundle, answer[2:]).wrong_after == 2 * COLUMNS
    assert (
        counted(bundle, csv_of(answer, [n for n in answer[0] if n != "score"])).wrong_after == 120
    )


@pytest.mark.parametrize("row_id", ["1", "9999", "", "x", "-1", "9" * 30])
def test_a_surplus_row_is_one_unit(bundle, row_id):
    answer = answer_of(bundle)
    assert counted(bundle, [*answer, {**answer[5], "_row": row_id}]).wrong_after == 1


def test_a_surplus_column_is_one_unit(bundle):
    assert counted(bundle, [{**row, "mine": "1"} for row in answer_of(bundle)]).wrong_after == 1


def test_any_order_of_rows_and_columns_scores_alike(bundle):
    answer, rng = answer_of(bundle), random.Random(1)
    shuffled = csv_of(rng.sample(answer, len(answer)), rng.sample(list(answer[0]), COLUMNS + 1))
    assert counted(bundle, shuffled).score == 1


@pytest.mark.parametrize(
    ("name", "change", "cost"),
    [
        ("hours", lambda v: v + ".0", 0),
        ("_row", lambda v: v + ".0", 0),
        ("rate", lambda v: v + "4", 0),
        ("rate", lambda v: v + "6", 1),
        ("hours", lambda v: v + ".0000001", 0),
        ("hours", lambda v: f"{int(v):e}", 0),
        ("_row", lambda v: f"{int(v):e}", 0),
        ("hours", lambda v: v + ".6", 1),
        ("active", str.title, 1),
        ("hours", lambda v: v + " ", 1),
        ("active", {"true": "1", "false": "0"}.get, 1),
        ("zip", lambda v: v.lstrip("0"), 1),
        ("name", lambda v: " " + v, 1),
        ("joined", lambda v: v.replace("-", "/"), 1),
    ],
)
def test_equivalent_numbers_are_forgiven_and_nothing_else(bundle, name, change, cost):
    row = a_clean_row(bundle)
    output = edited(answer_of(bundle), [(row["_row"], name, change(row[name]))])
    assert counted(bundle, output).wrong_after == cost


def test_either_copy_of_a_duplicate_may_stay_but_one_must():
    bundle = with_faults({"kind": "duplicate_row"})
    rows = input_of(bundle)
    firsts = list({row["id"]: row for row in reversed(rows)}.values())
    lasts = list({row["id"]: row for row in rows}.values())
    neither = [row for row in rows if sum(row["id"] == other["id"] for other in rows) == 1]
    assert (counted(bundle, firsts).score, counted(bundle, lasts).score) == (1, 1)
    assert counted(bundle, neither).wrong_after == 6 * COLUMNS


def scaled(rows, bundle):
    (rule,) = json.loads(bundle.task.rules)["transforms"]
    centre, spread = float(rule["centre"]), float(rule["spread"])
    return [{**row, "height": str((float(row["height"]) - centre) / spread)} for row in rows]


@pytest.mark.parametrize("method", ["zscore", "minmax"])
def test_a_scaling_is_one_unit_and_its_cells_are_compared_with_it_undone(method):
    signs = {"kind": "flipped_sign", "at": "height"}
    bundle = with_faults(signs, transforms={"height": method})
    mended = [{**row, "height": row["height"].lstrip("-")} for row in input_of(bundle)]
    assert counted(bundle, scaled(input_of(bundle), bundle)).score == 1 / 7
    assert counted(bundle, mended).score == 6 / 7
    assert counted(bundle, scaled(mended, bundle)).score == 1


TEAMS = ["Research & Design", "Einkäufe", "Логистика", "Finance"]


def test_one_hot_encoding_alone_is_one_unit():
    bundle = with_faults({"kind": "whitespace", "at": "name"}, transforms={"team": "one_hot"})
    beside = [row | {f"team_{t}": int(row["team"] == t) for t in TEAMS} for row in input_of(bundle)]
    assert counted(bundle, csv_of(beside, [n for n in beside[0] if n != "team"])).score == 1 / 7
    assert counted(bundle, beside).score == 0  # The labels stayed, as a surplus column.


def test_label_encoding_must_use_the_stated_codes():
    bundle = with_faults({"kind": "whitespace", "at": "name"}, transforms={"team": "label"})

    def encoded(labels):
        return [{**row, "team": labels.index(row["team"])} for row in input_of(bundle)]

    assert counted(bundle, encoded(TEAMS)).score == 1 / 7
    assert counted(bundle, encoded(sorted(TEAMS))).score == 0


@pytest.mark.parametrize("name", NAMES)
def test_a_drawn_mix_has_four_kinds_and_none_over_a_third(name):
    for bundle in (built_in(name, index) for index in range(12)):
        result = counted(bundle, input_of(bundle))
        units = result.by_kind(bundle.private.ledger)
        assert len(bundle.private.ledger.kinds) >= 4
        assert 3 * max(kind.of for kind in units.values()) <= result.wrong_before
