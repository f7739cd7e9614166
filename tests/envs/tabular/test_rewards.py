import random
from itertools import zip_longest

import pytest
from hypothesis import given
from hypothesis import strategies as st

from scrubgym.core import replays
from scrubgym.envs.tabular.solver import reference
from tests.drawing import NAMES, built_in, counted, env_on, with_faults, wrong_cells
from tests.envs.tabular.actions import random_action

SUBMIT, UNDO = {"action_type": "submit"}, {"action_type": "undo"}
TRIM = {"action_type": "trim_strings", "column": "name"}
WRECK = {"action_type": "trim_strings", "column": "city", "params": {"case": "upper"}}


@pytest.fixture(scope="module")
def bundle():
    """Twelve wrong cells, which the reference mends in three steps with its submit."""
    return with_faults(
        {"kind": "whitespace", "at": "name"}, {"kind": "date_format", "at": "joined"}
    )


def set_cells(*cells):
    cells = [{"_row": int(row), "column": name, "value": value} for row, name, value in cells]
    return {"action_type": "correct_values", "params": {"cells": cells}}


@given(st.sampled_from(NAMES), st.integers(0, 3), st.randoms(use_true_random=False))
def test_rewards_never_sum_past_the_score_whatever_is_done_and_undone(name, index, rng):
    bundle = built_in(name, index)
    env, observation = env_on(bundle, max_steps=45)
    script = list(reference(bundle.task))[:-1]
    while not observation.done:
        scripted = script and rng.random() < 0.6
        observation = env.step(script.pop(0) if scripted else random_action(rng, observation))
    assert sum(env.state.rewards) <= observation.score + 1e-9
    assert observation.score == counted(bundle, env.output()).score


@pytest.mark.parametrize("name", NAMES)
def test_episodes_that_share_a_parsed_task_play_as_if_alone(name, monkeypatch):
    def play(seed):
        rng, (env, observation) = random.Random(seed), env_on(built_in(name))
        script = list(reference(built_in(name).task))
        while not observation.done:
            scripted = rng.random() < 0.6
            observation = env.step(script.pop(0) if scripted else random_action(rng, observation))
            yield observation.model_dump(exclude={"session_id"})

    in_turns = list(zip_longest(*map(play, range(3))))
    monkeypatch.setattr(replays, "MAX_TASK_BYTES", 0)
    assert in_turns == list(zip_longest(*map(play, range(3))))


@pytest.mark.parametrize("name", NAMES)
def test_the_reference_is_paid_nearly_its_whole_score(name):
    for bundle in (built_in(name, index) for index in range(4)):
        env, _ = env_on(bundle)
        observations = [env.step(action) for action in reference(bundle.task)]
        assert observations[-1].score == 1
        assert 0.9 <= sum(env.state.rewards) <= 1 + 1e-9


def test_a_perfect_step_pays_its_whole_gain(bundle):
    observation = env_on(bundle)[0].step(TRIM)
    assert observation.reward == 0.5
    assert set(observation.rubric.model_dump().values()) == {1}


def test_a_gain_is_scaled_by_the_rubric(bundle):
    names = [cell for cell in wrong_cells(bundle) if cell[1] == "name"]
    action = set_cells(*names[:3], (names[0][0], "zip", "x")) | {"confidence": 0.5}
    observation = env_on(bundle)[0].step(action)
    total = 0.35 * 0.75 + 0.25 * 0 + 0.15 * (1 - 0.25**2) + 0.15 * 0 + 0.10 * 1
    assert observation.rubric.total == pytest.approx(total)
    assert observation.reward == pytest.approx(2 / 12 * total)


def test_a_loss_is_paid_in_full_and_worse_damage_earns_less(bundle):
    env, _ = env_on(bundle)
    assert env.step(WRECK).reward == pytest.approx(-10 / 11)  # 120 spoilt: progress is -10.
    assert env.step(WRECK | {"column": "team"}).reward == pytest.approx(-20 / 21 + 10 / 11)


def test_breaking_in_order_to_repair_never_gains(bundle):
    env, _ = env_on(bundle)
    for action in [WRECK, UNDO] * 3 + [TRIM, UNDO] * 3:
        env.step(action)
    assert sum(env.state.rewards) < 0


def test_efficiency_falls_past_the_references_steps_and_inspecting_is_free(bundle):
    env, _ = env_on(bundle)
    for action in [{"action_type": "inspect"}] * 5 + [{"action_type": "remove_duplicates"}] * 5:
        assert env.step(action).reward == 0
    assert env.step(TRIM).rubric.efficiency == 3 / 6


def test_the_rubric_reward_pays_even_for_nothing(bundle):
    observation = env_on(bundle, reward="rubric")[0].step(UNDO | {"confidence": 0})
    assert observation.reward == observation.rubric.total == pytest.approx(0.4)


def test_a_sealed_episode_says_the_same_of_a_right_guess_and_a_wrong_one():
    bundle = with_faults({"kind": "flipped_sign", "at": "height"})
    row, name, right = wrong_cells(bundle)[-1]

    def after(guess):
        env, _ = env_on(bundle, sealed=True)
        seen = env.step(set_cells((row, name, guess))).model_dump(exclude={"session_id"})
        return seen, env.state.model_dump(exclude={"episode_id"}), env.step(SUBMIT)

    *lucky, paid = after(right)
    *unlucky, unpaid = after("141")
    assert lucky == unlucky
    assert (lucky[0]["reward"], lucky[0]["rubric"]) == (0, None)
    assert (paid.score, unpaid.score) == (1 / 6, 0)
    assert paid.reward == pytest.approx(1 / 6)


def test_the_six_metrics_are_reported():
    bundle = with_faults(
        {"kind": "blank", "at": "height"},
        {"kind": "unit_suffix", "at": "height"},
        {"kind": "duplicate_row"},
    )
    env, observation = env_on(bundle)
    cells, required = 126 * 14, 126 * 13
    assert observation.issues_remaining == 6 + 6 + 12
    assert observation.metrics.model_dump() == pytest.approx(
        {
            "data_quality_score": 1 - 24 / cells,
            "completeness_ratio": 1 - 6 / required,
            "uniqueness_ratio": 1 - 12 / 126,
            "type_consistency": 1 - 6 / (cells - 6),
            "cleaning_efficiency": 0,
            "action_appropriateness": 0,
        }
    )
    env.step({"action_type": "remove_duplicates"})
    metrics = env.step(TRIM).metrics
    assert (metrics.uniqueness_ratio, metrics.cleaning_efficiency) == (1, 0.5)
    assert metrics.action_appropriateness == 0.5
