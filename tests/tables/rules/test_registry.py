"""How rules are found, stored and combined, whoever wrote them."""

import csv
import json
import shutil
from pathlib import Path

import pytest

from scrubgym.core.serial import from_json, to_json
from scrubgym.corpus.corpus import Corpus
from scrubgym.errors import ScrubgymError
from scrubgym.expectations.tables.suite import public_half
from scrubgym.tables.rules import Rules
from tests.drawing import drawn, input_of, recipe_of
from tests.server.servers import ask, serving

RELEASED = (
    '{"table":"t","columns":[],"key":[],"distinct":true,"relations":['
    '{"column":"a","table":"p","key":"id","rule":"reference"},'
    '{"column":"b","of":"a","source":{"table":"p","key":"id","column":"b"},"rule":"lookup"},'
    '{"column":"c","of":"b","map":{"x":"y"},"rule":"lookup"},'
    '{"column":"d","operator":"+","operands":["e","f"],"rule":"formula"},'
    '{"column":"g","other":"h","rule":"after"}],"transforms":[],"unstated":[]}'
)

TRIPS = """
recipe: 1
name: trips
tables:
  trips:
    rows: 60
    columns:
      id:     {type: id}
      booked: {type: date, min: 2024-01-01, max: 2024-12-31}
      paid:   {type: date, min: 2024-01-01, max: 2024-12-31}
      left:   {type: date, after: booked, within: 5, max: 2025-03-31}
    rules:
      - {rule: after, column: left, after: paid, within: 5}
tasks:
  - {name: t, corruptions: [{kind: whitespace, at: id}]}
"""

ACCOUNTS = """
recipe: 1
name: accounts
tables:
  accounts:
    rows: 30
    columns:
      account: {type: id, pattern: 'A\\d{7}'}
      check:   {type: int}
    rules:
      - {rule: check_digit, column: check, of: account}
tasks:
  - {name: digits, count: 2, corruptions: [{kind: blank, at: check, rate: 0.3}]}
"""


def test_rules_that_the_release_stored_are_read_and_written_unchanged():
    assert to_json(from_json(Rules, RELEASED), brief=True) == RELEASED


def test_a_stored_rule_of_an_unknown_kind_is_an_error():
    with pytest.raises(ScrubgymError, match="'later', which nothing installed defines"):
        from_json(Rules, RELEASED.replace('"after"', '"later"'))


def test_a_column_obeys_each_of_its_rules_and_each_has_its_own_expectation():
    bundle = drawn(TRIPS)
    assert all(row["left"] >= max(row["booked"], row["paid"]) for row in input_of(bundle))
    suite = public_half(from_json(Rules, bundle.task.rules))
    helpers = [e.kwargs["column_B"] for e in suite if "column_B" in e.kwargs]
    assert helpers == ["left [after]", "left [after 2]"]


@pytest.mark.parametrize(
    ("right", "wrong", "message"),
    [
        (
            "rule: after",
            "rule: aftr",
            "rules.0.rule: there is no rule 'aftr'. Did you",
        ),
        ("column: left", "column: lft", "rules.0.column: there is no column 'lft'"),
        ("after: paid", "aftr: paid", "rules.0.aftr: unknown key 'aftr'. Did you mean 'after'"),
        ("after: paid", "after: id", "rules.0: 'id' is not a date column"),
    ],
)
def test_a_mistake_in_a_rule_names_its_line(right, wrong, message):
    with pytest.raises(ScrubgymError, match=f"recipe.yaml:13: tables.trips.{message}"):
        recipe_of(TRIPS.replace(right, wrong))


@pytest.mark.slow
def test_a_rule_of_another_package_is_built_served_graded_and_reported(cli, tmp_path):
    site = tmp_path / "site"
    shutil.copytree(Path(__file__).with_name("check_digit"), site / "check_digit")
    (info := site / "check_digit-1.0.dist-info").mkdir()
    (info / "METADATA").write_text("Name: check-digit\nVersion: 1.0\n")
    (info / "entry_points.txt").write_text("[scrubgym.rules]\ncheck_digit = check_digit\n")
    installed = {"cwd": tmp_path, "env": {"PYTHONPATH": str(site)}}
    (tmp_path / "recipe.yaml").write_text(ACCOUNTS)
    wording = "`check` is the last digit of the sum of the digits of `account`"

    cli("build", "recipe.yaml", "--out", "corpus", "--seed", 1, **installed)
    served = serving("--corpus", tmp_path / "corpus", env=installed["env"])
    with served as server, server.socket() as socket:
        assert wording in json.dumps(ask(socket, "reset", {}))
        ask(socket, "step", {"action_type": "fix_missing_values", "column": "check"})
        assert ask(socket, "step", {"action_type": "submit"})["observation"]["score"] == 1

    # One output is right, and the other has 0 in every lost cell.
    (outputs := tmp_path / "outputs").mkdir()
    for bundle, careful in zip(Corpus.open(tmp_path / "corpus"), (True, False), strict=True):
        rows = input_of(bundle)
        for row in rows:
            digit = sum(map(int, row["account"][1:])) % 10
            row["check"] = row["check"] or (digit if careful else 0)
        with (outputs / f"{bundle.task.id}.csv").open("w", newline="") as file:
            csv.writer(file).writerows([rows[0], *(row.values() for row in rows)])
    graded = cli("grade", "corpus", "outputs", "--json", "--report", "report.html", **installed)
    results = json.loads(graded.stdout)["tasks"]
    assert sorted(wording in result["failed"] for result in results) == [False, True]
    assert "the last digit of the sum" in (tmp_path / "report.html").read_text()
