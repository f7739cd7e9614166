"""Each kind of rule, against the same thing worked out in plain Python."""

from collections import defaultdict
from datetime import datetime, timedelta
from decimal import ROUND_HALF_UP, Decimal
from itertools import accumulate, pairwise

import pytest

from scrubgym.core.serial import from_json, to_json
from scrubgym.errors import ScrubgymError
from scrubgym.expectations.tables.suite import public_half
from scrubgym.seeds.tables import seed_problems
from scrubgym.tables.checking import Checker
from scrubgym.tables.rules import Rules
from tests.drawing import rows_of
from tests.tables.rules.recipes import FREIGHT, seed_of


@pytest.fixture(scope="module")
def seed():
    return seed_of()


@pytest.fixture(scope="module")
def loads(seed):
    return rows_of(seed.table.to_csv())


def grouped(rows, name):
    groups = defaultdict(list)
    for row in rows:
        groups[row[name]].append(row)
    return groups


def test_formulas_give_parts_of_numbers_and_dates_and_round(loads):
    for row in loads:
        assert divmod(int(row["clock"]), 100) == (int(row["hour"]), int(row["minute"]))
        assert int(row["quarter"]) == (int(row["sent"][5:7]) + 2) // 3
        cost = int(row["weight"]) * Decimal(row["per_kg"])
        assert Decimal(row["charge"]) == cost.quantize(1, ROUND_HALF_UP) + 5


def test_conditions_decide_where_a_rule_holds(loads):
    assert all(bool(row["rating"]) == (row["state"] == "Closed") for row in loads)
    quarters = grouped([{**r, "heavy": int(r["weight"]) > 45} for r in loads], "heavy")
    assert all(float(row["refund"]) == int(row["weight"]) / 4 for row in quarters[True])
    assert 0 < sum(not row["refund"] for row in quarters[False]) < len(quarters[False])


def test_lookups_use_several_columns_a_date_or_the_other_rows(seed, loads):
    days = {"RoadSmall": "2", "RoadLarge": "3", "RailSmall": "5", "RailLarge": "7"}
    tariffs = grouped(rows_of(seed.context["tariffs"].to_csv()), "service")
    for row in loads:
        assert row["days"] == days[row["service"] + row["size"]]
        in_force = [t for t in tariffs[row["service"]] if t["since"] <= row["sent"]]
        assert row["per_kg"] == max(in_force, key=lambda t: t["since"])["per_kg"]
    assert all(len({r["distance"] for r in rows}) == 1 for rows in grouped(loads, "lane").values())


def test_a_total_adds_up_the_child_rows(seed, loads):
    crossings = grouped(rows_of(seed.context["crossings"].to_csv()), "load")
    assert any(not crossings[row["id"]] for row in loads)
    for row in loads:
        assert Decimal(row["tolls"]) == sum(Decimal(c["toll"]) for c in crossings[row["id"]])


def test_a_task_on_the_child_gets_the_parent_without_its_total():
    parent = seed_of(name="crossings").context["loads"]
    assert "weight" in parent.columns
    assert "tolls" not in parent.columns


def test_series_run_down_each_group(loads):
    for rows in grouped(loads, "account").values():
        assert [int(row["line"]) for row in rows] == list(range(1, len(rows) + 1))
        assert all(a["sent"] <= b["sent"] for a, b in pairwise(rows))
        balances = accumulate((Decimal(row["paid"]) for row in rows), initial=100)
        assert [Decimal(row["balance"]) for row in rows] == list(balances)[1:]


def test_times_keep_their_zone_and_are_compared_across_zones(loads):
    for row in loads:
        assert (row["scanned"][10], row["scanned"][19:], row["signed"][19:]) == ("T", "+05:30", "Z")
        wait = datetime.fromisoformat(row["signed"]) - datetime.fromisoformat(row["scanned"])
        assert timedelta() <= wait <= timedelta(days=1)


def test_rules_survive_storing_and_renaming(seed):
    assert seed_problems(seed) == []
    assert from_json(Rules, to_json(seed.rules, brief=True)) == seed.rules
    there = {name: f"{name} (1)" for name in seed.rules.by_name}
    renamed = seed.rules.renamed(there)
    assert not any(set(rule.inputs) - set(renamed.by_name) for rule in renamed.relations)
    assert renamed.renamed({new: old for old, new in there.items()}) == seed.rules


def test_each_rule_is_worded(seed):
    assert {
        "`hour` = `clock` // 100",
        'Where `state` is "Open", `rating` is left empty',
        "Where `weight` is more than 45, `refund` = `weight` / 4",
        "Down the rows of each `account`, `line` starts at 1 and rises by 1 each time",
        "Rows with the same `lane` have the same `distance`",
    } <= {expectation.description for expectation in public_half(seed.rules)}


@pytest.mark.parametrize(
    ("name", "value"),
    [
        *((name, "1") for name in ("charge", "days", "line", "balance")),
        *(("per_kg", "77.00"), ("tolls", "0.01"), ("distance", "51"), ("sent", "2024-12-31")),
        *(("rating", None), ("refund", None), ("signed", "2024-01-01T00:00:00Z")),
    ],
)
def test_a_valid_value_that_breaks_a_rule_is_found(seed, loads, name, value):
    fitting = (r for r in loads[20:] if r["state"] == "Closed" and int(r["weight"]) > 45)
    cells = seed.table[name].copy()
    cells[loads.index(next(fitting))] = value
    breaches = Checker(seed.rules, seed.context).breaches(seed.table.with_cells({name: cells}))
    assert {b.problem for b in breaches if b.column == name} == {"inconsistent"}


@pytest.mark.parametrize(
    ("right", "wrong", "message"),
    [
        ("clock // 100", "clok // 100", "no column or `ref` for 'clok'. Did you mean 'clock'"),
        ("clock // 100", "clock ** 2", r"`clock` \*\* 2 is not a number"),
        ("quarter(sent)", "quarter(clock)", "'clock' is not a date column"),
        ('state == "Open"', 'state == "Opn"', "'Opn' is not a label of 'state'. Did you mean"),
        ('state == "Open"', 'state = "Open"', "Equality is written =="),
        (', when: state == "Open"', "", "give `when`"),
        ("Large: 3}", "Huge: 3}", "'Huge' is not a label of 'size'"),
        ("Rail: {Small: 5, Large: 7}", "Rail: 5", "one level for each column"),
        ("of: toll}", "of: tol}", "'crossings' has no column 'tol'"),
        ("table: crossings", "table: tariffs", "no table 'tariffs' is declared below"),
        (", start: 1}", "}", "give `start`"),
        (", zone: Z}", "}", "give a `zone` to both"),
        ("max: 23,", "max: 12,", "rules of the column 'hour' give .* from 0 to 12"),
        ("start: 2024-01-01", "start: 2024-06-01", "'per_kg' give no value in some rows"),
    ],
)
def test_a_mistake_is_named(right, wrong, message):
    assert right in FREIGHT
    with pytest.raises(ScrubgymError, match=message):
        seed_of(FREIGHT.replace(right, wrong))


def test_a_file_is_sampled_in_order_and_its_series_survive_a_dirty_row(tmp_path):
    lines = [f"{n},{n % 3},{n},{sum(range(n, 0, -3)) + 7 * (n == 60)}" for n in range(1, 200)]
    (path := tmp_path / "loads.csv").write_text("\n".join(["id,account,paid,balance", *lines]))
    tables = f"""
recipe: 1
name: ledger
tables:
  loads:
    source: {path}
    rows: 150
    columns:
      {{id: {{type: id}}, account: {{type: int}}, paid: {{type: int}}, balance: {{type: int}}}}
    rules: [{{rule: running_balance, column: balance, of: paid, within: account, start: 0}}]
"""
    seed = seed_of(tables)
    ids = list(map(int, seed.table["id"]))
    assert seed_problems(seed) == []
    assert ids == sorted(ids)
    assert 60 not in ids
    assert len(ids) > 120
    with pytest.raises(ScrubgymError, match=r"rules\.0: a pair's tasks are samples"):
        seed_of(tables.replace("    rows: 150", f"    dirty: {path}"))
