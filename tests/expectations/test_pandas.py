"""What pandas does to a table on its defaults costs only what it really destroys."""

import io

import pandas as pd
import pytest

from tests.drawing import answer_of, counted, drawn, env_on, input_of, with_faults

TABLE = r"""
    recipe: 1
    name: r
    tables:
      t:
        rows: 40
        columns:
          id:     {type: id}
          active: {type: bool}
          paid:   {type: bool, nullable: 0.2}
          locker: {type: text, pattern: '[1-9]\d{3}', nullable: 0.2}
          floor:  {type: int, min: 1, max: 9, nullable: 0.2}
          zip:    {type: text, pattern: '[01]\d{4}'}
          region: {type: choice, values: [EU, NA]}
          joined: {type: date, min: 2020-01-01, max: 2025-12-31}
    tasks: [{name: t, corruptions: [{kind: whitespace, at: id, rate: 0.5}]}]
"""


def read(bundle, **options):
    return pd.read_csv(io.BytesIO(bundle.private.files["answer.csv"]), **options)


def as_text(bundle):
    return read(bundle, dtype=str, keep_default_na=False)


def test_a_round_trip_loses_leading_zeros_na_and_one_unit_for_each_respelt_column():
    bundle = drawn(TABLE)
    destroyed = sum((r["zip"][0] == "0") + (r["region"] == "NA") for r in answer_of(bundle))
    respelt = len(["active", "paid", "locker"])
    assert destroyed
    assert counted(bundle, read(bundle).to_csv().encode()).wrong_after == destroyed + respelt


def test_unnamed_index_columns_are_ignored_and_other_unnamed_columns_are_not():
    bundle = drawn(TABLE)
    once = as_text(bundle).to_csv()
    twice = pd.read_csv(io.StringIO(once), dtype=str, keep_default_na=False).to_csv()
    notes = as_text(bundle).assign(**{"": "note"}).to_csv(index=False)
    assert [counted(bundle, text.encode()).wrong_after for text in (once, twice, notes)] == [
        0,
        0,
        1,
    ]


def test_a_date_column_with_midnight_throughout_is_one_unit():
    bundle = drawn(TABLE)
    frame = as_text(bundle).assign(joined=lambda frame: frame["joined"] + " 00:00:00")
    assert counted(bundle, frame.to_csv().encode()).wrong_after == 1


def test_a_wrong_cell_in_a_respelt_column_still_counts():
    bundle = drawn(TABLE)
    frame = as_text(bundle).assign(active=lambda frame: frame["active"] == "true")
    frame.loc[:2, "active"] = ~frame.loc[:2, "active"]
    assert counted(bundle, frame.to_csv().encode()).wrong_after == 1 + 3


def test_an_environment_counts_a_respelt_column_as_the_grader_does():
    bundle = drawn(TABLE)
    env, _ = env_on(bundle)
    env.step({"action_type": "trim_strings", "column": "id"})
    trues = sum(row["active"] == "true" for row in input_of(bundle))
    for old, new, wrong in [
        ("true", "True", trues),
        ("false", "False", 1),
        ("True", "true", 40 - trues),
    ]:
        env.step(
            {"action_type": "correct_values", "column": "active", "params": {"map": {old: new}}}
        )
        counts = counted(bundle, env.output())
        assert (counts.wrong_after, counts.score) == (wrong, env.score())


@pytest.mark.parametrize(("dtype", "wrong"), [(int, 0), (float, 0), (bool, 1)])
def test_a_one_hot_encoding_in_booleans_is_one_unit(dtype, wrong):
    bundle = with_faults({"kind": "whitespace", "at": "name"}, transforms={"team": "one_hot"})
    frame = as_text(bundle)
    names = [name for name in frame if name.startswith("team_")]
    frame[names] = frame[names].astype(int).astype(dtype)
    assert counted(bundle, frame.to_csv().encode()).wrong_after == wrong
