"""`draft --warehouse`, on a small table that is made here."""

import numpy as np
import pandas as pd
import pytest

import scrubgym
from scrubgym.generation.certification import draw_task
from scrubgym.generation.plan import TaskPlan
from scrubgym.recipes.recipe import load_recipe
from tests.warehouses import frame_of


def orders(rows=900):
    rng = np.random.default_rng(0)
    days = pd.Timestamp("2025-01-06") + pd.to_timedelta(np.sort(rng.integers(0, 20, rows)), "D")
    table = pd.DataFrame(
        {
            "Order date": days.strftime("%d/%m/%Y"),
            "month": days.month,
            "Country": rng.choice(["NA", "NO", "SE"], rows),
            "Sold by": rng.choice(["web", "phone, call", "shop"], rows),
            "Units": rng.geometric(0.3, rows),
            "Price": rng.lognormal(3, 0.5, rows).round(2),
        }
    )
    return table.assign(Total=(table.Units * table.Price).round(2))


@pytest.mark.slow
def test_a_users_table_gives_certified_tasks_of_its_own_rows(tmp_path):
    orders().to_csv(tmp_path / "orders.csv", index=False)
    recipe = load_recipe(
        scrubgym.draft(tmp_path / "orders.csv", tmp_path / "r.yaml", warehouse=True)
    )
    events = recipe.entries[0].spec.events["orders"]
    assert (events.time, set(events.labels)) == ("Order date", {"Country", "Sold by"})

    task = draw_task(TaskPlan.of(recipe, recipe.entries[0], 0, "train", 1)).task
    table = frame_of(task.files["orders.csv"])
    assert list(table) == [
        "event_id",
        "Order date",
        "Country",
        "Sold by",
        "Units",
        "Price",
        "Total",
    ]
    assert np.allclose(table.Total, table.Units * table.Price, atol=0.0051)
    assert table.Price.isin(orders().Price).mean() > 0.8


@pytest.mark.slow
def test_a_column_that_follows_from_a_dropped_one_is_kept(tmp_path):
    table = orders().assign(Route=np.arange(900) * 7 % 45)
    table = table.assign(
        Route="route " + table.Route.astype(str),
        Zone=np.array(["near", "mid", "far"])[table.Route % 3],
        Weight=table.Route * 11.5 + 100,
    )
    table.to_csv(tmp_path / "orders.csv", index=False)
    path = scrubgym.draft(tmp_path / "orders.csv", tmp_path / "r.yaml", warehouse=True)
    recipe = load_recipe(path)
    assert "Zone" in recipe.entries[0].spec.events["orders"].labels
    columns = recipe.entries[0].file.tables["orders"].columns
    assert "Weight" in columns
    assert "Route" not in columns


@pytest.mark.parametrize(
    ("table", "message"),
    [
        (orders().drop(columns="Order date"), "no date or time column"),
        (orders().drop(columns="Country"), "two label columns"),
        (orders().drop(columns=["Units", "Price", "Total"]), "no column of amounts"),
        (orders(100), "need 200 rows"),
    ],
)
def test_a_table_that_lacks_something_is_refused_with_the_cause(tmp_path, table, message):
    table.to_csv(tmp_path / "orders.csv", index=False)
    with pytest.raises(scrubgym.ScrubgymError, match=message):
        scrubgym.draft(tmp_path / "orders.csv", tmp_path / "r.yaml", warehouse=True)
