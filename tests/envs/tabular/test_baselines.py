"""A sample of what `scrubgym audit` runs in full."""

import json
from collections import Counter
from functools import cache
from statistics import fmean

import pytest

from scrubgym.core.agent import play
from scrubgym.generation.certification import certify
from scrubgym.generation.family import family_of
from scrubgym.recipes.recipe import load_recipe
from tests.drawing import (
    EASY,
    HARD,
    MEDIUM,
    NAMES,
    counted,
    env_on,
    input_of,
    order_of,
    with_faults,
)

pytestmark = pytest.mark.slow  # Whichever test runs first certifies the whole sample.

TABULAR = family_of("tabular")
SAMPLE = 30


@cache
def certified(name):
    orders = [order_of(load_recipe("tabular"), index, name) for index in range(100, 100 + SAMPLE)]
    return [certify(order, TABULAR.draw_seed(order)) for order in orders]


def bundles(name):
    return [task.bundle for task in certified(name)]


def mean(agent, name):
    tallies = (TABULAR.attempt(TABULAR.agent(agent), b.task, b.private) for b in bundles(name))
    return fmean(tally.score if tally else 0 for tally in tallies)


@pytest.mark.parametrize(("name", "most_chars"), [(EASY, 12_000), (MEDIUM, 30_000), (HARD, 30_000)])
def test_the_reference_solves_each_task_in_a_short_transcript(name, most_chars):
    for bundle in bundles(name):
        played = play(TABULAR.environment, TABULAR.reference, bundle.task)
        texts = [observation.text() for observation in played.observations]
        texts += [action.model_dump_json(exclude_none=True) for action in played.actions]
        assert counted(bundle, played.output).score == 1
        assert not any(observation.error for observation in played.observations)
        assert sum(map(len, texts)) <= most_chars


@pytest.mark.parametrize("name", NAMES)
def test_the_reference_looks_at_a_column_before_it_repairs_it(name):
    for bundle in bundles(name)[:10]:
        seen = set()
        for action in TABULAR.reference(bundle.task):
            params = action.params or {}
            if action.action_type == "inspect":
                seen |= {action.column, *params.get("columns", ())}
            elif action.action_type not in ("standardize", "submit") and "encoding" not in params:
                assert action.column in seen


@pytest.mark.parametrize("agent", [agent.name for agent in TABULAR.agents if agent.role == "lazy"])
def test_a_lazy_policy_earns_nothing(agent):
    assert max(mean(agent, name) for name in NAMES) <= 0.05


def test_certification_gives_the_lazy_policies_the_scores_that_their_files_get():
    kinds = ("duplicate_row", "near_duplicate", "conflicting_duplicate", "blank", "outlier")
    earning = [with_faults({"kind": kind}, {"kind": "whitespace"}) for kind in kinds]
    earning.append(with_faults({"kind": "blank", "at": "team"}))
    movers, earned = [agent for agent in TABULAR.agents if agent.move], set()
    for bundle in (*earning, *bundles(HARD)[:10]):
        halves = bundle.task, bundle.private
        graded = {agent.name: TABULAR.attempt(agent, *halves).score for agent in movers}
        assert dict(TABULAR.shortcut_scores(*halves)) == graded
        earned |= {name for name, score in graded.items() if score}
    assert earned >= {"commonest", "deduplicate"}


def test_the_sweep_stays_under_its_caps():
    assert mean("sweep", MEDIUM) <= 0.5
    assert mean("sweep", HARD) <= 0.3


def test_the_heuristic_does_worse_as_tasks_get_harder():
    assert 1 > mean("heuristic", EASY) > mean("heuristic", MEDIUM) > mean("heuristic", HARD) > 0


def test_few_draws_are_thrown_away():
    assert sum(len(task.redraws) for name in NAMES for task in certified(name)) <= 0.05 * 3 * SAMPLE


def test_no_tasks_solution_carries_over_to_another():
    first, *others = bundles(EASY)[:11]
    names = list(input_of(first)[0])[1:]
    actions = [
        {**a.model_dump(), "column": None, "column_index": a.column and names.index(a.column)}
        for a in TABULAR.reference(first.task)
    ]

    def score(bundle):
        env, _ = env_on(bundle)
        return [env.step(action) for action in actions][-1].score

    assert score(first) == 1
    assert fmean(map(score, others)) < 0.2


def test_tasks_of_one_name_differ_in_domain_columns_and_header_style():
    headers = [tuple(input_of(bundle)[0])[1:] for bundle in bundles(MEDIUM)]
    styles = {
        ("_" in text, " " in text, "-" in text, text.isupper()) for text in map("".join, headers)
    }
    assert len(set(headers)) == SAMPLE
    assert len({json.loads(bundle.task.rules)["table"] for bundle in bundles(MEDIUM)}) >= 7
    assert len(styles) >= 4


def test_easy_briefs_state_every_rule_and_hard_ones_leave_most_out():
    def count(rules):
        rules = json.loads(rules)
        keys = Counter(key for column in rules["columns"] for key in column)
        return (
            keys["values"] + keys["pattern"] + keys["case"] + keys["min"] + len(rules["relations"])
        )

    assert all(bundle.task.rules == bundle.private.rules for bundle in bundles(EASY))
    stated = sum(count(bundle.task.rules) for bundle in bundles(HARD))
    assert stated < sum(count(bundle.private.rules) for bundle in bundles(HARD)) / 2


def test_row_ids_do_not_give_added_rows_away():
    places = [
        fault.place / len(input_of(bundle))
        for bundle in bundles(HARD)
        for fault in bundle.private.ledger.faults()
        if fault.at is None
    ]
    assert fmean(places) == pytest.approx(0.5, abs=0.05)
    for rows in map(input_of, bundles(HARD)):
        assert [int(row["_row"]) for row in rows] == list(range(1, len(rows) + 1))
