"""A lost value's true original is always right, and a guess at it earns nothing."""

import pytest

from scrubgym.generation.family import family_of
from tests.drawing import answer_of, counted, drawn, edited, env_on, input_of
from tests.expectations.test_suites import graded

FLIGHTS = """
    recipe: 1
    name: flights
    tables:
      flights:
        rows: 60
        columns:
          id:   {type: id}
          gate: {type: int, min: 1, max: 99}
          hour: {type: int, min: 1, max: 23, if_lost: %s}
    tasks: [{name: t, corruptions: [{kind: disguised_blank, at: hour, rate: 0.1}]}]
"""
POLICIES = ["median", "mean", "mode", "empty", "drop"]


def originals(bundle):
    return [(str(fault.place), fault.at, fault.clean) for fault in bundle.private.ledger.faults()]


def after_setting(bundle, cells):
    """The environment's last observation, and its output."""
    env, _ = env_on(bundle)
    cells = [{"_row": int(row), "column": name, "value": value} for row, name, value in cells]
    step = env.step({"action_type": "correct_values", "params": {"cells": cells}})
    return step.reward, env.step({"action_type": "submit"}).score, env.output()


def test_the_originals_score_one_and_pass_under_every_policy():
    pairs = []
    for bundle in (drawn(FLIGHTS % policy) for policy in POLICIES):
        reward, score, output = after_setting(bundle, originals(bundle))
        assert edited(input_of(bundle), originals(bundle)) != answer_of(bundle)
        assert score == 1
        assert reward >= 0.75
        pairs.append((bundle, output))
    assert [(result.score, result.passed) for result in graded(pairs)] == [(1, True)] * 5


@pytest.mark.parametrize("policy", POLICIES)
def test_a_wrong_guess_cancels_a_right_one(policy):
    bundle = drawn(FLIGHTS % policy)
    (row, name, right), *others = originals(bundle)
    filler = {r["_row"]: r[name] for r in answer_of(bundle)}.get(row)
    guess = min({"1", "2", "3"} - {right, filler})
    _, score, output = after_setting(bundle, [(row, name, guess), *others])
    assert score == counted(bundle, output).score == 4 / 6


def test_a_row_that_could_have_been_dropped_may_stay_only_once_and_whole():
    bundle = drawn(FLIGHTS % "drop")
    rows, (place, _, _) = edited(input_of(bundle), originals(bundle)), originals(bundle)[0]
    assert counted(bundle, edited(rows, [(place, "gate", "100")])).wrong_after == 1
    assert counted(bundle, [*rows, rows[int(place) - 1]]).wrong_after == 1


@pytest.mark.parametrize("policy", ["empty", "drop"])
def test_guessing_a_value_that_fills_most_of_a_column_earns_nothing(policy):
    skewed = "{type: choice, values: [usual, rare], weights: [9, 1], if_lost: %s}"
    recipe = FLIGHTS.replace("{type: int, min: 1, max: 23, if_lost: %s}", skewed) % policy
    tabular = family_of("tabular")
    for bundle in (drawn(recipe, index) for index in range(5)):
        assert "usual" in [original for _, _, original in originals(bundle)]
        assert tabular.attempt(tabular.agent("commonest"), bundle.task, bundle.private).score == 0
