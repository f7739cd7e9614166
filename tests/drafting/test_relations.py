"""The rules between cells that a draft finds. Each table is made to obey the expected ones."""

from datetime import date, datetime, timedelta
from random import Random

import pytest

from scrubgym.generation.certification import draw_task
from scrubgym.generation.plan import TaskPlan
from tests.drafts import drafted, write_csv
from tests.drawing import answer_of

DISTANCES = {
    origin: {
        dest: str(200 + 97 * n + 13 * m) for n, dest in enumerate(["ATL", "BOS", "MIA", "ORD"])
    }
    for m, origin in enumerate(["EWR", "JFK", "LGA"])
}


@pytest.fixture
def draft(tmp_path):
    def draft(options=None, **tables):
        paths = [
            write_csv(tmp_path / f"{name}.csv", rows[0], [row.values() for row in rows])
            for name, rows in tables.items()
        ]
        return drafted(*paths, **options or {})

    return draft


def certified(found, table):
    """Draw a hard task of the table, which the reference solver must solve."""
    entry = next(e for e in found.recipe.entries if e.spec.name == f"{table}_hard")
    return draw_task(TaskPlan.of(found.recipe, entry, 0, "train", 1))


def flights():
    rng, rows = Random(1), []
    for n in range(400):
        hour, minute, cancelled = rng.randint(5, 22), rng.randrange(60), n % 67 == 5
        origin, dest = rng.choice(list(DISTANCES)), rng.choice(list(DISTANCES["EWR"]))
        rows.append(
            {
                "dep_time": "NA" if cancelled else rng.randint(5, 22) * 100 + rng.randrange(60),
                "sched_dep_time": hour * 100 + minute,
                "dep_delay": "NA" if cancelled else rng.randint(-9, 90),
                "origin": origin,
                "dest": dest,
                "distance": DISTANCES[origin][dest],
                "hour": hour,
                "minute": minute,
                "time_hour": f"2013-01-{rng.randint(1, 28):02}T{rng.randrange(24):02}:00:00Z",
            }
        )
    return rows


def test_flights_keep_their_cancellations_and_zones_and_get_their_real_rules(draft):
    found = draft(flights=flights())
    assert sorted(rule.partition(": {")[0] for rule in found.relations()) == [
        "Where `dep_time` is empty, `dep_delay` is left empty",
        "Where `dep_time` is not empty, `dep_delay` is required, and if lost it becomes the "
        "column's median",
        "`distance` follows from `origin` and `dest`",
        "`hour` = `sched_dep_time` // 100",
        "`minute` = `sched_dep_time` % 100",
    ]
    assert found.rules().derivation("distance").map == DISTANCES
    assert found.rows() == [[str(v).replace("NA", "") for v in r.values()] for r in flights()]
    assert any(not row["dep_delay"] for row in answer_of(certified(found, "flights")))


def test_a_local_month_is_not_taken_from_a_time_in_utc(draft):
    start = datetime(2013, 1, 1)
    times = [start + timedelta(hours=n * 7) for n in range(1200)]
    rows = [{"month": t.month, "at": f"{t + timedelta(hours=5):%Y-%m-%dT%H:%M:%S}Z"} for t in times]
    found = draft(weather=rows)
    assert (found.relations(), found.notes, len(found.rows())) == ([], "", 1200)


def test_a_synthetic_draft_draws_values_that_obey_the_rules_it_keeps(draft):
    found = draft({"synthetic": True}, flights=flights())
    rows = answer_of(certified(found, "flights"))
    assert all(int(row["hour"]) == int(row["sched_dep_time"]) // 100 for row in rows)
    assert len({(row["origin"], row["dest"], row["distance"]) for row in rows}) <= 12


def invoices(**formulas):
    rng, rows = Random(2), []
    for n in range(120):
        sent = date(2024, 1, 1) + timedelta(rng.randrange(300))
        row = {"id": n, "sent": sent, "paid": sent + timedelta(rng.randrange(40))}
        row |= {"net": rng.randint(100, 9999) / 10, "units": rng.randint(2, 40)}
        row["method"] = rng.choice(["card", "cash", "cheque"])
        rows.append(row | {name: formula(row) for name, formula in formulas.items()})
    return rows


@pytest.mark.parametrize(
    ("formula", "rule"),
    [
        (lambda row: row["sent"].month, "`x` = month(`sent`)"),
        (lambda row: (row["paid"] - row["sent"]).days, "`x` = days(`sent`, `paid`)"),
        (lambda row: f"{row['net'] * 0.19:.3f}", "`x` = `net` * 0.19"),
        (lambda row: f"{row['net'] / row['units']:.4f}", "`net` = `units` * `x`"),
        (
            lambda row: f"{row['net'] * 0.02:.3f}" if row["method"] == "card" else 0,
            'Where `method` is "card", `x` = `net` * 0.02',
        ),
        (
            lambda row: "" if row["method"] == "cash" else row["id"] * 7 % 50,
            'Where `method` is "cash", `x` is left empty',
        ),
    ],
)
def test_a_formula_or_a_condition_is_found(draft, formula, rule):
    found = draft(invoices=invoices(x=formula))
    assert rule in found.relations()
    assert len(found.rows()) == 120


def test_unrelated_columns_get_no_rule(draft):
    rng = Random(3)
    noise = {"a": lambda row: rng.randrange(4), "b": lambda row: rng.choice(["", 1, 2, 30])}
    found = draft(invoices=invoices(**noise, c=lambda row: rng.choice(["", "", "", 5, 6])))
    assert (found.relations(), found.notes) == (["`paid` is not before `sent`"], "")


def test_a_formula_that_nearly_holds_gets_a_note(draft):
    rows = invoices(total=lambda row: f"{row['net'] * row['units'] + (row['id'] < 12):.1f}")
    found = draft(invoices=rows)
    assert "`total` = `net` * `units`: in 108 of 120 rows (90%)" in found.notes
    assert len(found.rows()) == 120


def test_a_ledger_has_its_running_balance_and_numbering_within_each_account(draft):
    rng, balances, counts, rows = Random(4), {}, {}, []
    for n in range(140):
        account, amount = rng.choice(["current", "savings", "loan"]), rng.randint(-90, 120)
        balances[account] = balances.get(account, 500) + amount
        counts[account] = counts.get(account, 0) + 1
        rows.append(
            {
                "id": f"T{n:04}",
                "booked": datetime(2024, 1, 1) + timedelta(hours=n * 5 + rng.randrange(5)),
                "account": account,
                "line": counts[account],
                "amount": amount,
                "balance": balances[account],
            }
        )
    found = draft(ledger=rows)
    kinds = {rule.column: (rule.kind, rule.within) for rule in found.rules().relations}
    assert kinds == {
        "booked": ("ordered", ("account",)),
        "line": ("gapless", ("account",)),
        "balance": ("running_balance", ("account",)),
    }
    assert certified(found, "ledger").task.certified


def test_totals_over_a_child_table_and_prices_as_of_a_date_are_found(draft):
    rng = Random(5)
    prices = [
        {"sku": f"SKU-{n}", "valid_from": date(2024, month, 1), "price": 10 * n + month}
        for n in range(1, 6)
        for month in (1, 4, 8)
    ]
    lines = []
    for n in range(140):
        sku, day = f"SKU-{rng.randint(1, 5)}", date(2024, 1, 1) + timedelta(rng.randrange(330))
        price = [p["price"] for p in prices if p["sku"] == sku and p["valid_from"] <= day][-1]
        order = n if n < 40 else rng.randrange(40)
        lines.append({"id": n, "order_id": order, "sku": sku, "day": day, "charged": price})
    orders = [
        {"order_id": n, "channel": rng.choice(["web", "shop", "phone"]), "items": len(own)}
        | {"total": sum(own)}
        for n in range(40)
        for own in [[line["charged"] for line in lines if line["order_id"] == n]]
    ]
    found = draft(orders=orders, lines=lines, prices=prices)
    assert sorted(rule.partition(" whose")[0] for rule in found.relations("orders")) == [
        "`items` is the number of rows of `lines`",
        "`total` is the sum of `charged` over the rows of `lines`",
    ]
    rule = found.rules("lines").derivation("charged")
    assert (rule.kind, rule.of, rule.date, rule.since) == ("as_of", ("sku",), "day", "valid_from")
    assert certified(found, "orders").task.certified


def test_rows_about_one_of_many_things_must_agree(draft):
    rng = Random(6)
    limits = [rng.randrange(50) * 100 for _ in range(130)]
    rows = [{"id": n, "customer_id": n % 130, "limit": limits[n % 130]} for n in range(520)]
    assert draft(orders=rows).relations() == [
        "Rows with the same `customer_id` have the same `limit`"
    ]
