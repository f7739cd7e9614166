import json

import pytest

import scrubgym
from scrubgym.errors import ScrubgymError
from tests.envs.sqlite import solutions
from tests.envs.sqlite.databases import EASY, HARD, MEDIUM, built_in, goal_of, selected, started

SERIES = "WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n LIMIT {}) "


@pytest.fixture
def env():
    return started(built_in(EASY))


def test_an_observation_has_the_result_the_count_and_the_schema(env):
    seen = env.step({"query": "CREATE TABLE t (a); INSERT INTO t VALUES (1), ('x'), (NULL)"})
    assert (seen.rows_affected, seen.error, seen.query_result) == (3, None, None)
    assert "CREATE TABLE t (a);" in seen.schema_info
    assert seen.text() == "Created table t. 3 rows affected. 19 steps left."

    seen = env.step({"query": "SELECT a FROM t"})
    assert (seen.rows_affected, seen.query_result) == (0, [{"a": 1}, {"a": "x"}, {"a": None}])
    assert env.step({"query": "SELECT a FROM t WHERE 0"}).query_result == []


@pytest.mark.parametrize(
    ("action", "error"),
    [({"query": "CREATE TABLE t (a); SELECT b FROM t"}, "no such column: b"), ({}, "Give a")],
)
def test_a_bad_action_costs_a_step_and_changes_nothing(env, action, error):
    before = env.output()
    seen = env.step(action)
    assert error in seen.error
    assert error in seen.text()
    assert (seen.steps_left, seen.done, env.output()) == (19, False, before)


def test_any_value_can_be_sent_as_json(env):
    seen = env.step({"query": "SELECT x'00ff' AS a, 1e999 AS a, ' b' AS a"})
    assert json.loads(seen.model_dump_json())["query_result"] == [
        {"a": "X'00FF'", "a:1": "Inf", "a:2": " b"}
    ]


@pytest.mark.parametrize(
    "query",
    [
        SERIES.format(5000) + "SELECT i FROM n",
        SERIES.format(40) + "SELECT printf('%.*c', 900, 'a') FROM n",
        "SELECT printf('%.*c', 900000, 'a')",
        "SELECT " + ", ".join(["printf('%.*c', 900, 'a')"] * 40),
        "SELECT " + ", ".join(["1"] * 1000),
        "SELECT " + "x" * 100_000,
        "".join(f"CREATE TABLE {'t' * 500}{n} (a);" for n in range(100)),
    ],
    ids=["rows", "text", "value", "wide text", "columns", "error", "schema"],
)
def test_an_observation_is_bounded_and_says_that_it_is_cut(env, query):
    seen = env.step({"query": query})
    assert "cut" in seen.text()
    assert len(seen.text()) < 12_000
    assert len(seen.model_dump_json()) < 25_000


def test_only_the_last_step_pays_and_it_pays_the_score():
    bundle = built_in(HARD)
    for ending, steps in (({"submit": True}, 40), ({"query": "SELECT 1"}, 2)):
        env = started(bundle, max_steps=steps, sealed=True)
        first = env.step({"query": "BEGIN;" + solutions.reconcile_in_cents(bundle)})
        assert (first.reward, first.score, env.state.score) == (0, None, None)
        last = env.step(ending)
        assert (last.reward, last.score, last.done) == (1, 1, True)
        assert env.step({"submit": True}).reward == 0


def test_a_submit_with_a_failing_query_still_ends_the_episode(env):
    seen = env.step({"query": "nonsense", "submit": True})
    assert (seen.done, seen.score) == (True, 0)
    assert "syntax error" in seen.error


def test_a_database_that_cannot_be_graded_scores_nothing_and_says_why(env):
    table = goal_of(built_in(EASY))["rules"]["table"]
    seen = env.step({"query": f"ALTER TABLE {table} RENAME _row TO n", "submit": True})
    assert seen.score == 0
    assert "could not be graded" in seen.text()


def test_each_reset_gives_a_fresh_database(env):
    before = env.output()
    env.step({"query": "CREATE TABLE t (a); CREATE TEMP TABLE u (a); BEGIN"})
    assert "CREATE TABLE u" not in env.reset().schema_info
    assert env.output() == before


def test_a_curriculum_sets_the_rows_the_kinds_and_the_rate():
    env = scrubgym.make("sqlite")
    # A normalization misspells whole parents, so it may pass its rate.
    for name, counts in ((EASY, [10]), (MEDIUM, range(10, 30))):
        env.reset(seed=1, task_id=name, rows=50, kinds=["whitespace"], rate=0.2)
        ((table,),) = selected(env.output(), "SELECT name FROM sqlite_master LIMIT 1")
        assert selected(env.output(), f"SELECT count(*) FROM {table}") == [(50,)]
        faults = env._episode.bundle.private.ledger.faults()
        kinds = [fault.kind for fault in faults]
        assert set(kinds) == {"whitespace"}
        assert len(kinds) in counts
    assert "'partial'" in env.reset(seed=1, difficulty="hard", kinds=["partial_payments"]).brief
    with pytest.raises(ScrubgymError, match="does not take the option `rate`"):
        env.reset(difficulty="hard", rate=0.5)
