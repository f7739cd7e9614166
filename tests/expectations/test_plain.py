"""The exported suite runs on the plain table, with nothing but pandas and Great Expectations."""

import io
import json
import re

import pandas as pd
import pytest

from scrubgym.corpus.corpus import Corpus
from scrubgym.corpus.unpacking import files_of
from scrubgym.expectations.gx import gx
from tests.drawing import drawn
from tests.manual import ROOT, code_blocks

pytestmark = pytest.mark.slow

RECIPE = """
recipe: 1
name: plain
tables:
  shops: {rows: 10, columns: {shop: {type: id, pattern: '00\\d{3}'}}}
  sales:
    rows: 30
    columns:
      sale: {type: id}
      shop: {type: ref, to: shops}
      tag: {type: choice, values: [None, NA, other]}
      units: {type: int, min: 1, max: 9, if_lost: empty}
      price: {type: money, min: 1, max: 50}
      cost: {type: money, min: 1, max: 50}
      total: {type: money, sum: [price, cost]}
      sold: {type: date, min: 2021-03-15, max: 2023-10-09}
      sent: {type: date, max: 2024-01-01, after: sold}
tasks:
  - {name: sales, table: sales, corruptions: [{kind: whitespace, at: tag}]}
"""


def failures(suite, table):
    """The descriptions of the expectations that fail. None may be unable to run."""
    asset = gx.get_context(mode="ephemeral").data_sources.add_pandas("p").add_dataframe_asset("a")
    batch = asset.add_batch_definition_whole_dataframe("b").get_batch({"dataframe": table})
    results = batch.validate(gx.ExpectationSuite(**suite)).results
    assert len(results) == len(suite["expectations"])
    assert [result.exception_info for result in results if not result.result] == []
    return {result.expectation_config.description for result in results if not result.success}


def exported(bundle):
    files = dict(files_of(bundle))
    suite = json.loads(files["suite.json"])
    answer = files[suite["meta"]["answer"]]
    if "read_csv" not in suite["meta"]:
        return suite, pd.DataFrame({"document": [answer.decode()]})
    return suite, pd.read_csv(io.BytesIO(answer), **suite["meta"]["read_csv"])


def test_the_answer_passes_in_every_family():
    for bundle in Corpus.open(ROOT / "tests/data/format-1/corpus"):
        assert failures(*exported(bundle)) == set(), bundle.task.id


def test_each_broken_rule_fails_and_those_left_out_are_named():
    suite, table = exported(drawn(RECIPE))
    assert ["`total`" in rule for rule in suite["meta"]["left_out"]] == [True]
    table.loc[0, ["shop", "tag", "units", "sold"]] = ["00", "none", 10, "2021-03-14"]
    table.loc[1, ["sale", "price", "sent"]] = [table["sale"][0], None, "2021-03-15"]
    assert failures(suite, table) == {
        "`sale` is unique",
        "`shop` matches its pattern",
        "Every `shop` is in the column `shop` of the table `shops`",
        "`tag` is one of its labels",
        "`units` is in its range",
        "`price` is not empty",
        "`sold` is in its range",
        "`sent` is not before `sold`",
    }


def test_a_dates_range_is_exact():
    suite, _ = exported(drawn(RECIPE))
    (rule,) = (e for e in suite["expectations"] if e["description"] == "`sold` is in its range")
    days = pd.date_range("1999-12-01", "2031-01-01").strftime("%Y-%m-%d")
    inside = [day for day in days if not re.search(rule["kwargs"]["regex"], day)]
    assert inside == [day for day in days if "2021-03-15" <= day <= "2023-10-09"]


def test_the_manuals_example_runs(tmp_path, monkeypatch):
    for name, data in files_of(drawn(RECIPE)):
        if "/" not in name:
            (tmp_path / name).write_bytes(data)
    (example,) = (b for b in code_blocks("docs/scoring.md", "python") if "suite.json" in b)
    monkeypatch.chdir(tmp_path)
    exec(example, variables := {})
    assert variables["result"].success
