"""An exported suite runs in Great Expectations alone, and comes back as a contract."""

import json

import pandas as pd
import pytest

import scrubgym
from tests.drafts import drafted, write_csv

RECIPE = """
recipe: 1
name: shop
tasks: [{name: orders}]
tables:
  orders:
    columns:
      order: {type: id, pattern: 'A\\d{3}'}
      status: {type: choice, values: [open, sent]}
      desk: {type: lookup, of: status, map: {open: sales, sent: post}}
      placed: {type: date, min: 2024-01-01, max: 2024-03-31}
      shipped: {type: date, after: placed, max: 2024-06-30, nullable: 0.5}
      units: {type: int, min: 1, max: 9}
      boxes: {type: int, formula: units // 2}
    rules:
      - {rule: required, column: shipped, when: status == "sent"}
"""
HEADER = ["order", "status", "desk", "placed", "shipped", "units", "boxes"]


def rows():
    states = [("open", "sales", "2024-02-01", ""), ("sent", "post", "2024-02-01", "2024-02-03")]
    return [[f"A{n:03}", *states[n % 2], n % 7 + 2, (n % 7 + 2) // 2] for n in range(30)]


@pytest.fixture
def exported(tmp_path):
    (recipe := tmp_path / "shop.yaml").write_text(RECIPE)
    return scrubgym.export(recipe, to="gx", out=tmp_path / "suites") / "orders.json"


@pytest.mark.slow
def test_the_suite_finds_exactly_the_rows_that_break_a_rule(exported, tmp_path):
    from scrubgym.expectations.gx import gx  # This import turns its telemetry off.

    table = rows()
    table[0][0], table[1][4], table[2][2], table[3][4], table[4][5] = (
        "B1",
        "",
        "post",
        "2024-01-05",
        10,
    )
    suite = gx.ExpectationSuite(**json.loads(exported.read_text()))
    frame = pd.read_csv(write_csv(tmp_path / "o.csv", HEADER, table), **suite.meta["read_csv"])
    asset = gx.get_context(mode="ephemeral").data_sources.add_pandas("p").add_dataframe_asset("a")
    batch = asset.add_batch_definition_whole_dataframe("b").get_batch({"dataframe": frame})
    failed = [r for r in batch.validate(suite, result_format="COMPLETE").results if not r.success]
    assert sorted(r.result["unexpected_index_list"] for r in failed) == [[0], [1], [2], [3], [4]]


def test_what_a_suite_cannot_say_is_listed(caplog, exported):
    assert json.loads(exported.read_text())["meta"]["left_out"] == ["`boxes` = `units` // 2"]
    assert "`boxes` = `units` // 2" in caplog.get_records("setup")[-1].message


def test_the_suite_comes_back_as_a_contract(exported, tmp_path):
    found = drafted(write_csv(tmp_path / "orders.csv", HEADER, rows()), contracts=[exported])
    assert (found.rules()["units"].min, found.rules()["units"].max) == (1, 9)
    assert 'Where `status` is "sent", `shipped` is required' in found.relations()
    assert len(found.rows()) == 30


def test_a_recipe_without_tables_is_refused(tmp_path):
    with pytest.raises(scrubgym.ScrubgymError, match="has no table"):
        scrubgym.export("json-examples", to="gx", out=tmp_path / "suites")
