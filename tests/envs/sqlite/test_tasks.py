import os
import subprocess
import sys
from collections import Counter
from typing import get_args

import pytest

from scrubgym.core.agent import play
from scrubgym.corruptions.tables.base import table_corruptions
from scrubgym.envs.sqlite.domain_parents import PARENTS, PAYERS
from scrubgym.envs.sqlite.goals.terms import BusinessRule, OptionalRule
from scrubgym.errors import ScrubgymError
from scrubgym.generation.certification import certify
from scrubgym.generation.family import family_of
from scrubgym.recipes.domains import domain_names
from scrubgym.recipes.recipe import load_recipe
from tests.drawing import counted, drawn, order_of, people, recipe_of
from tests.envs.sqlite import solutions
from tests.envs.sqlite.databases import (
    EASY,
    HARD,
    MEDIUM,
    NAMES,
    alone,
    answer,
    built_in,
    given,
    goal_of,
    selected,
    shop,
    started,
)
from tests.tables.rules.recipes import with_only

FAMILY = family_of("sqlite")
LAZY = [agent for agent in FAMILY.agents if agent.role == "lazy"]
EVERY_RULE = alone(goal="reconcile", kinds=get_args(OptionalRule), rows=120)
THREE_PARENTS = {"customers": ["customer", "e\"mail'"], "items": ["sku", "price"], "on": "select"}


def submitted(bundle, query):
    observation = started(bundle).step({"query": query, "submit": True})
    assert observation.error is None
    return observation.score


@pytest.mark.parametrize(("name", "most"), [(EASY, 12_000), (MEDIUM, 20_000), (HARD, 30_000)])
def test_the_reference_looks_first_and_solves_each_task_briefly(name, most):
    for bundle in (built_in(name, index) for index in range(4)):
        played = play(FAMILY.environment, FAMILY.reference, bundle.task)
        assert counted(bundle, played.output).score == 1
        assert played.actions[0].query.startswith("SELECT")
        assert [o.error for o in played.observations if o.error] == []
        assert sum(len(o.text()) for o in played.observations) <= most


@pytest.mark.parametrize("name", NAMES)
def test_no_lazy_policy_earns_anything_and_the_heuristic_earns_a_part(name):
    for bundle in (built_in(name, index) for index in range(2)):
        task, private = bundle.task, bundle.private
        tallies = {agent.name: FAMILY.attempt(agent, task, private) for agent in LAZY}
        assert tallies.pop("frequent_tuples").score <= 0.05  # It does declare the keys.
        assert {name: t.score for name, t in tallies.items() if t and t.score} == {}
        assert tallies["plain_attempt"].progress == 0
        assert 0 < FAMILY.attempt(FAMILY.agent("heuristic"), task, private).score < 1


def test_counting_spellings_earns_nothing_where_parents_share_values():
    """Many technicians share a site, so linking a record to the wrong one spoils a single cell."""
    order = order_of(load_recipe("starter"), 214, MEDIUM)
    bundle = FAMILY.corrupt(order, FAMILY.draw_seed(order), order.stream("damage", 0))
    assert "`technicians`" in bundle.task.brief
    assert FAMILY.attempt(FAMILY.agent("frequent_tuples"), bundle.task, bundle.private).score == 0


@pytest.mark.parametrize("index", range(4))
def test_a_second_right_solution_scores_one(index):
    easy, medium, hard = (built_in(name, index) for name in NAMES)
    assert counted(easy, solutions.clean_in_python(easy)).score == 1
    assert counted(medium, solutions.normalize_in_python(medium)).score == 1
    assert submitted(hard, solutions.reconcile_in_cents(hard)) == 1


@pytest.mark.parametrize("rule", get_args(BusinessRule))
def test_a_view_that_leaves_one_rule_out_scores_below_one(rule):
    bundle = drawn(EVERY_RULE)
    env = started(bundle)
    last = env.step({"query": solutions.reconcile_in_cents(bundle, rule), "submit": True})
    mended = counted(bundle, env.output()).by_kind(bundle.private.ledger)[rule]
    assert last.error is None
    assert last.score < 1
    assert mended.fixed < mended.of


def test_the_view_with_every_rule_scores_one():
    assert submitted(drawn(EVERY_RULE), solutions.reconcile_in_cents(drawn(EVERY_RULE))) == 1


def test_the_smallest_books_exercise_every_rule_at_the_first_draw():
    recipe = recipe_of(alone(goal="reconcile", kinds=get_args(OptionalRule), rows=60))
    orders = [order_of(recipe, index) for index in range(10)]
    assert [certify(order, FAMILY.draw_seed(order)).redraws for order in orders] == [[]] * 10


def test_a_brief_states_the_rules_in_force_and_no_others():
    every, few = drawn(EVERY_RULE), drawn(alone(goal="reconcile", kinds=["cut_off"], rows=60))
    terms = goal_of(every)["terms"]
    marks = [terms["void"], "entered twice", "multiplied", "nearest cent", "'unmatched'"]
    marks += [f"above {terms['tolerance']}", "'partial'", "'overpaid'"]
    assert [mark for mark in marks if mark not in every.task.brief] == []
    assert [mark for mark in marks if mark in few.task.brief] == []
    assert goal_of(few)["terms"]["cut_off"] in few.task.brief


def test_the_easy_task_is_one_table_with_dates_and_whitespace():
    for bundle in (built_in(EASY, index) for index in range(4)):
        assert bundle.private.ledger.kinds == ["date_format", "whitespace"]
        assert len(selected(given(bundle), "SELECT name FROM sqlite_master")) == 1


@pytest.mark.parametrize("kind", table_corruptions())
def test_sql_can_undo_every_table_corruption(kind):
    bundle = drawn(with_only(kind, env="sqlite", goal="clean", rows=60))
    played = play(FAMILY.environment, FAMILY.reference, bundle.task)
    result = counted(bundle, played.output)
    assert [o.error for o in played.observations if o.error] == []
    assert (result.wrong_before, result.score) == (len(list(bundle.private.ledger.faults())), 1)


def test_a_number_column_is_text_only_where_its_type_would_hide_a_fault():
    spaces = {"kind": "whitespace", "at": "height"}
    bundle = drawn(people(env="sqlite", goal="clean", corruptions=[spaces]))
    types = dict(selected(given(bundle), "SELECT name, type FROM pragma_table_info('people')"))
    assert [types[n] for n in ("height", "hours", "rate", "zip")] == [
        *("TEXT", "INTEGER", "REAL", "TEXT")
    ]


def test_a_recipe_can_ask_for_four_tables_with_any_names_and_values():
    bundle = drawn(shop(goal="normalize", parents=THREE_PARENTS))
    keys = selected(answer(bundle), "SELECT \"table\" FROM pragma_foreign_key_list('orders')")
    assert sorted(keys) == [("customers",), ("items",), ("on",)]
    assert selected(answer(bundle), 'SELECT count(*) FROM "on"') == [(3,)]
    assert selected(answer(bundle), "PRAGMA foreign_key_check") == []
    assert counted(bundle, answer(bundle)).score == 1


def test_a_users_own_rows_with_a_key_of_two_numbers_can_be_normalized(tmp_path):
    towns = [("Lyon", "France"), ("Oslo", "Norway"), ("Porto", "Portugal")]
    lines = [f"{n // 10},{n % 10},{','.join(towns[n % 3])},{n}.5" for n in range(60)]
    (source := tmp_path / "stops.csv").write_text("\n".join(["route,stop,town,country,km", *lines]))
    bundle = drawn(
        alone(goal="normalize", parents={"towns": ["town", "country"]})
        + f"""tables:
  stops:
    source: {source}
    rows: 60
    key: [route, stop]
    columns:
      route:   {{type: int}}
      stop:    {{type: int}}
      town:    {{type: text}}
      country: {{type: text}}
      km:      {{type: float, decimals: 2}}
"""
    )
    assert sorted(selected(answer(bundle), "SELECT town, country FROM towns")) == towns
    assert counted(bundle, answer(bundle)).score == 1


def test_every_domain_gives_three_tables():
    assert set(PARENTS) == set(PAYERS) == set(domain_names())
    for domain in domain_names():
        bundle = drawn(alone(goal="normalize", domains=domain, parent_count=2, rows=60))
        tables = selected(answer(bundle), "SELECT name FROM sqlite_master WHERE type = 'table'")
        assert len(tables) == 3


def test_parents_repeat_and_are_spelt_unevenly():
    bundle = drawn(shop(goal="normalize", parents={"customers": "customer"}))
    flat = goal_of(bundle)["rules"]["table"]
    spellings = Counter(selected(given(bundle), f"SELECT customer FROM {flat}"))
    ((parents,),) = selected(answer(bundle), "SELECT count(*) FROM customers")
    assert parents <= 80 // 7
    assert parents < len(spellings)


def test_the_commonest_spelling_is_right_for_some_parents_and_wrong_for_others():
    bundle = drawn(shop(goal="normalize", parents={"customers": "customer"}, rows=240))
    flat = goal_of(bundle)["rules"]["table"]
    right = dict(selected(answer(bundle), "SELECT id, customer FROM orders NATURAL JOIN customers"))
    spellings = {name: Counter() for name in right.values()}
    for id_, spelling in selected(given(bundle), f"SELECT id, customer FROM {flat}"):
        spellings[right[id_]][spelling] += 1
    misspelt = {name: counts for name, counts in spellings.items() if len(counts) > 1}
    assert {max(counts, key=counts.get) == name for name, counts in misspelt.items()} == {
        True,
        False,
    }


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (alone(domains="all"), "the key 'goal' is missing"),
        (alone(goal="normalise"), "Did you mean 'normalize'"),
        (alone(goal="reconcile", corruptions=[]), "unknown key 'corruptions'"),
        (alone(goal="reconcile", kinds=["cutoff"]), "Did you mean 'cut_off'"),
        (alone(goal="reconcile", rows=20), "60 rows"),
        (alone(goal="clean", domains="all", rows=6000), "5000 rows at most"),
        (alone(goal="normalize", domains="all", parent_count=4), "3 parents at most"),
        (alone(goal="normalize", domains="all", kinds=["blank"]), "more than respell"),
        (shop(goal="normalize"), "give `parents`"),
        (shop(goal="normalize", parents={"p": "custmer"}), "Did you mean 'customer'"),
        (shop(goal="normalize", parents={"p": "id"}), "is the key"),
        (shop(goal="normalize", parents={"p": "sku", "q": "sku"}), "listed twice"),
        (shop(goal="normalize", parents={"p": "e\"mail'"}), "may be empty"),
        (shop(goal="normalize", parents={"p": ["customer", "quantity"]}), "a rule ties"),
        (shop(goal="normalize", parents={"ORDERS": "sku"}), "ignores case"),
        (shop(goal="normalize", parents={"sqlite_x": "sku"}), "for itself"),
        (shop(goal="clean").replace("select:", "Total:"), "two columns are called 'total'"),
    ],
)
def test_an_error_in_a_recipe_is_named(text, message):
    with pytest.raises(ScrubgymError, match=message):
        recipe_of(text)


DIGEST = """
import hashlib, sys, scrubgym
scrubgym.make("task_1_basic_cleaning").reset(seed=0)
assert not {"apsw", "sqlite_utils"} & set(sys.modules)
digest = hashlib.sha256()
for name in sys.argv[1:]:
    env = scrubgym.make(name)
    digest.update(env.reset(seed=5, rows=90).text().encode())
    for data in (env.output(), *env._episode.bundle.private.files.values()):
        digest.update(data)
    digest.update(env.step({"query": "SELECT random(), datetime('now')"}).text().encode())
assert not {"pandas", "dagster", "great_expectations", "sqlite3"} & set(sys.modules)
print(digest.hexdigest())
"""


@pytest.mark.slow
def test_bytes_are_the_same_in_any_process_and_no_heavy_library_is_loaded():
    digests = {
        subprocess.check_output([sys.executable, "-c", DIGEST, *NAMES], env=os.environ | changed)
        for changed in ({"PYTHONHASHSEED": "1"}, {"PYTHONHASHSEED": "2", "TZ": "Asia/Tokyo"})
    }
    assert len(digests) == 1
