"""What a warehouse task holds, and the promises that it keeps."""

import json

import numpy as np
import pandas as pd
import pytest

from scrubgym import ScrubgymError
from scrubgym.core.task_folder import working_files
from scrubgym.envs.warehouse.business import business_names
from scrubgym.envs.warehouse.catalogue import incident_kinds
from scrubgym.envs.warehouse.levels import TOP_LEVEL, level_of
from scrubgym.generation.certification import draw_task
from tests.warehouses import FAMILY, drawn, frame_of, plan_of, tables_in

SHOP = "businesses: shop, level: 3"
TOP = f"businesses: shop, level: {TOP_LEVEL}"
ONLY_IN = {"lost_sign": "shop", "off_by_one": "subscriptions", "stale_lookup": "shop"}
# Below these, scaling a group would undo the first, and no batch is long enough for the second.
LOWEST_LEVEL = {"off_by_one": 2, "text_order": 3}


@pytest.mark.parametrize("business", business_names())
def test_the_reference_solves_each_business_and_no_shortcut_pays(business):
    bundle = drawn(f"businesses: {business}, level: 1")
    scores = {a: FAMILY.attempt(a, bundle.task, bundle.private) for a in FAMILY.agents}
    assert scores[FAMILY.agent("reference")].score == 1
    lazy = [got.score for agent, got in scores.items() if agent.role == "lazy" and got]
    assert len(lazy) >= 7
    assert max(lazy) <= 0.05


@pytest.mark.slow
@pytest.mark.parametrize("kind", incident_kinds())
def test_every_kind_gives_a_certified_task(kind):
    level = LOWEST_LEVEL.get(kind, 1)
    keys = f"businesses: {ONLY_IN.get(kind, 'freight')}, level: {level}, kinds: [{kind}]"
    assert drawn(keys).private.ledger.kinds == [kind]


def test_the_example_in_the_instructions_names_the_tasks_own_table():
    text = working_files(drawn("businesses: meters, level: 1").task)["TASK.md"].decode()
    assert 'pd.read_csv("readings.csv"' in text


def test_one_seed_gives_the_same_bytes():
    keys = "businesses: shop, level: 1"
    assert draw_task(plan_of(keys)) == drawn(keys)
    assert drawn(keys, seed=1).task.files != drawn(keys).task.files


def test_rows_changes_the_size_and_keeps_the_level():
    bundle = drawn("businesses: meters, level: 1, rows: 1500")
    assert len(frame_of(bundle.task.files["readings.csv"])) == pytest.approx(1500, rel=0.1)
    assert (bundle.task.level, len(bundle.private.ledger.kinds)) == (1, 1)


def test_every_dirty_row_is_valid_and_adds_up():
    sales = frame_of(drawn(SHOP).task.files["sales.csv"])
    assert np.allclose(sales.amount, sales.quantity * sales.unit_price, atol=0.0051)
    assert sales.quantity.abs().between(1, 72).all()
    assert set(sales.payment) == {"card", "cash", "wallet", "voucher"}


def test_ids_and_order_give_nothing_away():
    files = drawn(SHOP).task.files
    rows = pd.concat([frame_of(files["sales.csv"]), frame_of(files["sales_rejected.csv"])])
    rows = rows.sort_values("line_id")
    assert (rows.line_id.diff().dropna() == 1).all()
    assert rows.sold_at.is_monotonic_increasing


def test_exact_controls_total_the_answer_and_not_the_input():
    bundle = drawn(SHOP)
    recorded = frame_of(bundle.task.files["controls/till_totals.csv"]).set_index(["day", "store"])

    def differences(sales):
        totals = sales.groupby([sales.sold_at.str[:10].rename("day"), "store"]).amount.sum()
        return totals.sub(recorded.amount, fill_value=0).abs()

    assert differences(tables_in(bundle.private.files["answer.zip"])["sales.csv"]).max() < 0.006
    assert differences(frame_of(bundle.task.files["sales.csv"])).max() > 1


def test_a_true_anomaly_is_the_same_in_the_answer():
    bundle = drawn(SHOP)
    anomalous = {decoy.place for decoy in bundle.private.ledger.decoys}
    assert anomalous
    assert not anomalous & {fault.place for fault in bundle.private.ledger.faults()}


@pytest.mark.slow
def test_the_top_level_says_nothing_of_its_incidents():
    bundle = drawn(TOP)
    assert len(bundle.private.ledger.kinds) >= 8
    assert any(" >= " in line for line in json.loads(bundle.private.rules)["incidents"])
    public = bundle.task.brief + bundle.task.rules
    public += "".join(data.decode() for data in bundle.task.files.values())
    assert not [kind for kind in incident_kinds() if kind in public]
    assert len(frame_of(bundle.task.files["sales.csv"])) > 20_000


@pytest.mark.slow
def test_noisy_controls_leave_some_rows_unscored_and_the_heuristic_behind():
    bundle = drawn(TOP)
    assert json.loads(bundle.private.rules)["unscored"]["sales"]
    assert FAMILY.attempt(FAMILY.agent("heuristic"), bundle.task, bundle.private).score < 0.5


def test_each_level_differs_from_the_last_and_none_has_fewer_incidents():
    levels = [level_of(number) for number in range(1, TOP_LEVEL + 4)]
    assert len(set(levels)) == len(levels)
    assert sorted(levels, key=lambda level: level.incidents) == levels


@pytest.mark.parametrize(
    ("keys", "message"),
    [
        ("level: 1", "either `businesses` or `events`"),
        ("businesses: shops", "Did you mean 'shop'"),
        ("businesses: shop, kinds: [pack_sise]", "Did you mean 'pack_size'"),
        ("businesses: shop, level: 0", "greater than or equal to 1"),
        ("businesses: shop, rows: 50", "greater than or equal to 200"),
        ("events: {sales: {time: at, labels: a, controls: {c: {}}}}", "no table 'sales'"),
    ],
)
def test_a_mistake_in_the_recipe_is_named(keys, message):
    with pytest.raises(ScrubgymError, match=message):
        plan_of(keys)
