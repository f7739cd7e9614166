import re
import statistics
from collections import Counter
from datetime import datetime
from decimal import Decimal
from typing import get_args

import numpy as np
import pytest
import time_machine

from scrubgym.core.streams import Stream
from scrubgym.errors import ScrubgymError
from scrubgym.recipes.columns import Fake
from scrubgym.recipes.domains import domain_names, load_domain
from scrubgym.seeds import pools
from scrubgym.seeds.codes import draw_codes
from scrubgym.seeds.columns import gather
from scrubgym.seeds.sources import Portion
from scrubgym.seeds.tables import Seeder, seed_problems
from scrubgym.tables.columns import Column
from scrubgym.tables.table import cells_of
from scrubgym.tables.task import TableSeed
from scrubgym.tables.text import NOT_PLAIN
from tests.drawing import recipe_of, rows_of
from tests.manual import page


def seed_of(dataset, table, random_seed=1):
    return Seeder(dataset, Stream.of(random_seed), Portion()).seed(table)


def column(declaration, rows=2000):
    recipe = recipe_of(
        f"recipe: 1\nname: r\ntables: {{t: {{rows: {rows}, columns: {{c: {declaration}}}}}}}\n"
        "tasks: [{name: t}]"
    )
    return seed_of(recipe.entries[0].file, "t").table["c"].tolist()


def test_the_shops_rows_obey_what_its_recipe_says():
    seed = seed_of(recipe_of(page("examples/shop.yaml")).entries[0].file, "orders")
    customers = {row["customer_id"]: row for row in rows_of(seed.context["customers"].to_csv())}
    orders = rows_of(seed.table.to_csv())
    assert (len(customers), len(orders)) == (60, 200)
    assert len({customer["email"] for customer in customers.values()}) == 60
    assert {(c["country"], c["currency"]) for c in customers.values()} == {
        ("DE", "EUR"), ("FR", "EUR"), ("NA", "NAD"), ("NO", "NOK"), ("US", "USD")
    }  # fmt: skip
    for order in orders:
        assert customers[order["customer_id"]]["joined"] <= order["placed"] <= "2026-06-30"
        assert Decimal(order["total"]) == int(order["quantity"]) * Decimal(order["unit_price"])
        assert re.fullmatch(r"\d{1,3}\.\d\d", order["unit_price"])


def test_there_are_eight_domains_in_several_locales_and_scripts():
    locales = {locale for name in domain_names() for locale in load_domain(name).locales}
    assert len(domain_names()) >= 8
    assert locales >= {"en_US", "de_DE", "ru_RU", "ja_JP"}


@pytest.mark.parametrize("name", domain_names())
def test_a_domains_seeds_satisfy_its_rules(name):
    domain = load_domain(name)
    for random_seed in range(2):
        assert seed_problems(seed_of(domain, domain.main_table, random_seed)) == []


def test_a_seed_that_breaks_a_rule_is_found():
    seed = seed_of(load_domain("staff"), "employees")
    broken = seed.table.with_cells({"bonus": cells_of(["1.00"] * len(seed.table))})
    (problem,) = seed_problems(TableSeed(seed.rules, broken, seed.context))
    assert "`total_pay` = `base_pay` + `bonus`" in problem


def test_weights_and_the_nullable_share_are_kept():
    counts = Counter(
        column("{type: choice, values: [a, b], weights: [3, 1], nullable: 0.2}", 40_000)
    )
    assert [counts[v] / 40_000 for v in ("a", "b", None)] == pytest.approx(
        [0.6, 0.2, 0.2], abs=0.01
    )


@pytest.mark.parametrize(
    ("options", "mean", "sd"),
    [
        ("distribution: uniform", 500, 289),
        ("distribution: normal, mean: 300, sd: 50", 300, 50),
        ("distribution: lognormal, mean: 100, sd: 40", 100, 40),
        ("distribution: exponential, mean: 80", 80, 80),
    ],
)
def test_distributions_have_the_stated_mean_and_spread(options, mean, sd):
    values = list(map(float, column(f"{{type: float, min: 0, max: 1000, {options}}}")))
    assert (statistics.mean(values), statistics.stdev(values)) == pytest.approx(
        (mean, sd), rel=0.08
    )


def test_a_unique_column_can_use_up_its_whole_range_and_no_more():
    assert sorted(map(int, column("{type: int, min: 1, max: 50, unique: true}", 50))) == [
        *range(1, 51)
    ]
    with pytest.raises(ScrubgymError, match="needs 51 distinct values"):
        column("{type: int, min: 1, max: 50, unique: true}", 51)


def test_far_too_few_distinct_values_are_refused_in_bounded_memory():
    asked = []

    def draw(size):
        asked.append(size)
        assert size <= 600_000
        return np.resize(np.array(["1", "2", "3"]), size)

    with pytest.raises(ScrubgymError, match=r"needs 300000 distinct values.*only about 3"):
        gather(Column("c", "int", unique=True), 300_000, draw)
    assert len(asked) > 1


def test_an_id_without_a_pattern_grows_with_the_rows_that_a_task_asks_for():
    tables = """
      orders:
        rows: 9000
        columns:
          order: {type: id}
          total: {type: money}
        rules: [{rule: total, column: total, table: lines, of: price}]
      lines:
        rows: 9000
        columns:
          order: {type: ref, to: orders}
          price: {type: money, min: 1, max: 9}
    """
    recipe = recipe_of(f"recipe: 1\nname: r\ntables: {tables}\ntasks: [{{name: t, table: orders}}]")
    seeder = Seeder(recipe.entries[0].file, Stream.of(1), Portion())
    seed = seeder.seed("orders", (110_000, 110_000))
    assert len(set(seed.table["order"])) == 110_000
    assert seed.rules["order"].pattern == r"ORD-\d{7}"
    assert not seed_problems(seed)


@pytest.mark.parametrize("pattern", [r"^(INV|CN)-\d{2,4}[a-c]?$", r"\w+@x\.(com|org)", r"[А-Я]{2}"])
def test_codes_match_their_pattern_and_vary(pattern):
    codes = draw_codes(pattern, 200, Stream.of(1)).tolist()
    assert all(re.fullmatch(pattern, code) for code in codes)
    assert len(set(codes)) > 150


def test_no_provider_looks_at_the_clock():
    def drawn_in(year):
        with time_machine.travel(datetime(year, 6, 1)):
            return [pools._pool.__wrapped__(fake, "ru_RU", 80).tolist() for fake in get_args(Fake)]

    assert drawn_in(2001) == drawn_in(2099)


@pytest.mark.parametrize("locale", ["en_US", "ru_RU", "ja_JP"])
@pytest.mark.parametrize("fake", ["name", "email", "user_name"])
def test_a_large_table_has_more_names_and_addresses_than_a_pool(fake, locale):
    values = column(f"{{type: text, fake: {fake}, locale: {locale}}}", rows=12_000)
    assert len(set(values)) > 4096  # A shared pool has no more. Japanese has the fewest names.
    assert [value for value in values if NOT_PLAIN.search(value) or "{" in value] == []
    assert {value.count("@") for value in values} == {fake == "email"}


def test_unique_values_of_a_large_table_differ_by_more_than_case():
    for declaration in ("fake: name", "pattern: '[A-Za-z]{3}'", r"pattern: 'E\d{4}'"):
        values = column(f"{{type: text, unique: true, {declaration}}}", rows=5000)
        assert len({value.casefold() for value in values}) == 5000


def test_no_code_spells_a_placeholder():
    assert set(column("{type: text, pattern: '[MN]UL[KL]'}")) == {"MULK", "MULL", "NULK"}
