"""The weighted score, on outputs that are written with pandas as an agent would write them."""

import json
from statistics import median

import pandas as pd
import pytest

from scrubgym.core.bundle import Expectation
from scrubgym.envs.warehouse.grade import plain_suite
from scrubgym.errors import UnreadableError
from scrubgym.pipeline.grading import grade_outputs
from tests.warehouses import FAMILY, archive_of, count, drawn, frame_of, tables_in

NAME, ID = "consignments.csv", "consignment_id"


def case(kinds):
    bundle = drawn(f"businesses: freight, level: 2, kinds: [{kinds}]")
    answer = tables_in(bundle.private.files["answer.zip"])[NAME]
    return bundle, frame_of(bundle.task.files[NAME]), answer


@pytest.fixture
def scaled():
    return case("tax_included, unit_change")


def right_rows(bundle, answer):
    unscored = json.loads(bundle.private.rules)["unscored"]["consignments"]
    faults = [fault.place for fault in bundle.private.ledger.faults()]
    return answer.index[~answer[ID].isin([*faults, *unscored])]


def test_the_input_scores_nothing_and_the_answer_everything(scaled):
    bundle, given, answer = scaled
    assert count(bundle, {NAME: given}).progress == 0
    assert count(bundle, {NAME: answer.sample(frac=1, random_state=0).iloc[:, ::-1]}).score == 1


def test_every_incident_counts_the_same(scaled):
    bundle, given, answer = scaled
    entries = bundle.private.ledger.entries
    assert len({len(entry.places) for entry in entries}) > 1
    for entry in entries:
        output = given.mask(given[ID].isin(entry.places), answer, axis=0)
        assert count(bundle, {NAME: output}).score == pytest.approx(1 / len(entries))


@pytest.mark.parametrize("harm", ["change", "drop", "add"])
def test_a_spoilt_row_costs_what_a_row_of_the_median_incident_earns(scaled, harm):
    bundle, _, answer = scaled
    rows, sizes = (
        right_rows(bundle, answer)[:3],
        [len(e.places) for e in bundle.private.ledger.entries],
    )
    if harm == "change":
        answer.loc[rows, "pallets"] += 1
    elif harm == "drop":
        answer = answer.drop(rows)
    else:
        answer = pd.concat([answer, answer.loc[rows]])
    expected = 1 - 3 / median(sizes) / len(sizes)
    assert count(bundle, {NAME: answer}).score == pytest.approx(expected)


def test_what_was_undone_is_counted_even_where_more_was_spoilt(scaled):
    bundle, _, answer = scaled
    faults = len(list(bundle.private.ledger.faults()))
    answer.loc[right_rows(bundle, answer)[: 2 * faults], "pallets"] += 1
    tally = count(bundle, {NAME: answer})
    assert (tally.score, tally.fixed) == (0, faults)


def test_amounts_are_judged_to_one_percent(scaled):
    bundle, _, answer = scaled
    assert count(bundle, {NAME: answer.assign(haulage=answer.haulage * 1.009)}).score == 1
    assert count(bundle, {NAME: answer.assign(haulage=answer.haulage * 1.012)}).score == 0


def test_a_repair_that_leaves_the_derived_amounts_earns_nothing(scaled):
    bundle, given, answer = scaled
    output = answer.assign(invoiced=given.invoiced, weight_kg=given.weight_kg)
    assert count(bundle, {NAME: output}).score == 0


def test_either_copy_of_a_repeated_row_may_stay():
    bundle, given, answer = case("resent_batch")
    content = [name for name in given if name != ID]
    wanted = answer.groupby(content).size().rename("wanted")
    rank = given.groupby(content).cumcount(ascending=False)
    last_copies = given[rank < given.join(wanted, on=content).wanted]
    assert set(last_copies[ID]) != set(answer[ID])
    assert count(bundle, {NAME: last_copies}).score == 1


def test_an_archive_that_pandas_writes_on_its_defaults_is_read(scaled, tmp_path):
    bundle, _, answer = scaled
    answer.assign(loaded_at=pd.to_datetime(answer.loaded_at)).to_csv(tmp_path / "output.zip")
    assert (
        FAMILY.count(bundle.task, bundle.private, (tmp_path / "output.zip").read_bytes()).score == 1
    )


def test_a_csv_as_a_spreadsheet_saves_it_is_read(scaled):
    bundle, _, answer = scaled
    data = answer.to_csv(index=False, lineterminator="\r\n").encode("utf-8-sig")
    assert count(bundle, {f"tables/{NAME}": data, "notes.txt": b"hello"}).score == 1


def test_cells_of_the_wrong_type_are_wrong_and_no_more(scaled):
    bundle, _, answer = scaled
    answer, rows = answer.astype(object), right_rows(bundle, answer)
    for row, (name, text) in enumerate(
        {"pallets": "x", "loaded_at": "?", "depot": "", ID: "1e99"}.items()
    ):
        answer.loc[rows[row], name] = text
    assert count(bundle, {NAME: answer}).spoilt == 5  # The bad id loses one row and adds another.


@pytest.mark.parametrize(
    ("output", "reason"),
    [
        (b"a,b\n1,2\n", "not a zip archive"),
        (archive_of({"a.csv": b"", "b.csv": b""}), "does not hold consignments.csv"),
        (archive_of({NAME: b"a,b\n1,2\n"}), "has no column 'consignment_id'"),
        (archive_of({NAME: b""}), "not CSV"),
        (archive_of({NAME: b"a\n" + b"1\n" * 100_000}), "times the size of the input"),
        (archive_of({NAME: b"," * 30_000 + b"\n1\n"}), "far more columns"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_an_output_of_the_wrong_form_is_refused_with_its_cause(scaled, output, reason):
    with pytest.raises(UnreadableError, match=reason):
        FAMILY.count(scaled[0].task, scaled[0].private, output)


@pytest.mark.slow
def test_great_expectations_gives_the_same_score_and_the_share_of_each_kind(scaled):
    bundle, given, answer = scaled
    entry = bundle.private.ledger.entries[0]
    output = given.mask(given[ID].isin(entry.places), answer, axis=0)
    (partial,), (whole,) = (
        grade_outputs([bundle], lambda _, table=table: archive_of({NAME: table}))
        for table in (output, answer)
    )
    assert (whole.score, whole.passed, partial.passed) == (1, True, False)
    assert partial.score == pytest.approx(1 / len(bundle.private.ledger.entries))
    assert partial.by_kind[entry.kind].fixed == len(entry.places)


@pytest.mark.slow
def test_the_plain_suite_runs_on_a_plain_table(scaled):
    from scrubgym.expectations.gx import Validator

    bundle, given, _ = scaled
    rules = [
        Expectation(**rule) for rule in plain_suite(bundle.task, bundle.private)["expectations"]
    ]
    given.loc[0, "pallets"] = 1000
    outcomes = zip(rules, Validator().validate(given, rules), strict=True)
    assert [rule.description for rule, got in outcomes if not got.success] == [
        "`pallets` is in range"
    ]
