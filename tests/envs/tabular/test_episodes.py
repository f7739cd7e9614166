import json
import os
import subprocess
import sys

import pytest

import scrubgym
from scrubgym.generation.certification import certify
from scrubgym.generation.family import family_of
from scrubgym.generation.plan import TaskPlan
from tests.drawing import EASY, HARD, MEDIUM, recipe_of, rows_of

SUBMIT = {"action_type": "submit"}


@pytest.fixture
def env():
    return scrubgym.make()


@pytest.mark.parametrize(
    ("options", "name", "steps"),
    [
        ({}, EASY, 20),
        ({"task_id": "easy_001"}, EASY, 20),
        ({"task_id": "medium_001"}, MEDIUM, 30),
        ({"task_name": "hard_001"}, HARD, 40),
        ({"difficulty": "beginner"}, EASY, 20),
        ({"difficulty": "intermediate"}, MEDIUM, 30),
        ({"difficulty": "advanced"}, HARD, 40),
        ({"difficulty": "easy", "task_id": HARD}, HARD, 40),
        ({"task_id": "employee_demo"}, "employee_demo", 20),
    ],
)
def test_names_aliases_and_difficulties_pick_the_task(env, options, name, steps):
    observation = env.reset(seed=1, **options)
    assert (observation.task_name, observation.steps_left) == (name, steps)


def test_the_same_seed_gives_the_same_task_and_no_seed_a_new_one(env):
    assert env.reset(seed=7).text() == env.reset(seed=7).text() != env.reset(seed=8).text()
    assert env.reset().task_id != env.reset().task_id


def test_the_employee_demo_is_always_the_same():
    env = scrubgym.make("employee_demo")
    assert env.reset().text() == env.reset(seed=5).text()


def test_an_observation_has_the_fields_that_older_clients_read(env):
    observation = json.loads(env.reset(seed=1).model_dump_json())
    assert observation.keys() >= {
        *(
            "task_id",
            "brief",
            "reward",
            "done",
            "steps_left",
            "score",
            "dataset_preview",
            "feedback",
        ),
        *("column_info", "rows_cleaned", "issues_remaining", "session_id", "rubric", "metrics"),
        "dataset_info",
    }
    rows = rows_of(env.output())
    assert len(observation["dataset_preview"]) == 5
    assert [(column["name"], column["missing"]) for column in observation["column_info"]] == [
        (name, sum(row[name] == "" for row in rows)) for name in rows[0] if name != "_row"
    ]


def test_text_gives_the_brief_once_and_never_a_reward_or_a_session(env):
    first = env.reset(task_id="employee_demo")
    second = env.step({"action_type": "remove_duplicates"})
    assert first.brief in first.text()
    assert first.session_id not in first.text()
    assert second.reward > 0
    assert second.text() == "Dropped 3 rows. 15 breaches of stated rules. 19 steps left."


def test_text_shows_invisible_characters_and_says_when_it_is_cut(env):
    assert env.reset(seed=1).text(max_chars=100)[-6:] == "\n[cut]"
    assert len(env.reset(seed=1).text(max_chars=100)) == 100
    cells = [{"_row": 1, "value": "a\u200b"}, {"_row": 2, "value": "x" * 9000}]
    env.step({"action_type": "correct_values", "column_index": 0, "params": {"cells": cells}})
    text = env.step({"action_type": "inspect", "params": {"rows": [1, 2]}}).text()
    assert r'"a\u200b"' in text
    assert "x…[cut]" in text
    assert len(text) < 600


def test_observations_do_not_grow_with_the_table(env):
    env.reset(seed=1, rows=3000)
    for view in ("rows", "values", "shapes", "problems"):
        observation = env.step(
            {"action_type": "inspect", "column_index": 0, "params": {"view": view}}
        )
        assert len(observation.model_dump_json()) < 12_000
    assert env.step({"action_type": "inspect"}).text().endswith("Page 1 of 150. 15 steps left.")


def test_an_episode_that_runs_out_of_steps_is_graded_as_it_stands(env):
    env.reset(task_id="employee_demo", max_steps=1)
    observation = env.step({"action_type": "remove_duplicates"})
    assert (observation.done, observation.score, env.state.score) == (True, 3 / 18, 3 / 18)


def test_a_step_after_the_end_changes_nothing_and_pays_nothing(env):
    env.reset(task_id="employee_demo")
    env.step(SUBMIT)
    observation = env.step({"action_type": "remove_duplicates"})
    assert (observation.reward, observation.score, env.state.step_count) == (0, 0, 1)
    assert "episode is over" in observation.feedback


def test_the_curriculum_options_shape_the_task(env):
    observation = env.reset(seed=1, rows=50, columns=5, kinds=["whitespace"], rate=0.2, max_steps=9)
    assert (observation.row_count, len(observation.column_info)) == (50, 5)
    assert (observation.issues_remaining, observation.steps_left) == (10, 9)


@pytest.mark.parametrize("kind", ["mojibake", "lost_zeros", "unit_suffix", "broken_formula"])
def test_a_kind_that_few_tables_have_room_for_still_gives_a_task(env, kind):
    for seed in range(3):
        env.reset(seed=seed, kinds=[kind])
        assert env._episode.bundle.private.ledger.kinds == [kind]


def test_a_seed_with_no_room_for_its_mix_gives_way_to_a_spare_under_the_same_id():
    entry = "{name: easy, difficulty: easy, domains: all, rows: [80, 140], columns: [7, 8]}"
    recipe = recipe_of(f"recipe: 1\nname: easy\ntasks: [{entry}]")
    plan = TaskPlan.of(recipe, recipe.entries[0], 1928, "train", 1)
    first = family_of("tabular").draw_seed(plan)
    certified = certify(plan, first)
    assert len(certified.redraws) >= 20
    assert certified.seed.fingerprint != first.fingerprint
    assert certified.bundle.task.id == plan.task_header.id
    assert len(certified.bundle.private.ledger.kinds) >= 4


@pytest.mark.parametrize(
    ("attempt", "message"),
    [
        (lambda env: env.step(SUBMIT), "Call reset first"),
        (lambda env: env.reset(task_id="task_1_basic"), f"Did you mean '{EASY}'"),
        (lambda env: env.reset(sed=1), "Did you mean 'seed'"),
        (lambda env: env.reset(rows=10**9), "rows: Input should be less than"),
        (lambda env: env.reset(kinds=["blnak"]), "Did you mean 'blank'"),
        (lambda env: scrubgym.make(split="dev"), "no split 'dev'"),
        (lambda env: scrubgym.make(reward="dense"), "no reward 'dense'"),
        (lambda env: scrubgym.make(corpus="nowhere"), "not a corpus"),
    ],
)
def test_an_error_names_its_cause(env, attempt, message):
    with pytest.raises(scrubgym.ScrubgymError, match=message):
        attempt(env)


@pytest.mark.parametrize(
    ("action", "field"),
    [({"action_type": "fix"}, "action_type"), (SUBMIT | {"confidence": 2}, "confidence")],
)
def test_a_malformed_action_names_the_field_and_costs_no_step(env, action, field):
    env.reset(seed=1)
    with pytest.raises(scrubgym.ScrubgymError, match=field):
        env.step(action)
    assert env.state.step_count == 0


def test_another_process_gets_the_same_text_and_loads_no_heavy_library():
    script = (
        "import scrubgym, sys; print(scrubgym.make('hard_001').reset(seed=3).text());"
        "assert not {'dagster', 'great_expectations', 'pandas'} & set(sys.modules)"
    )
    settings = {"PYTHONHASHSEED": "99", "TZ": "Asia/Tokyo", "PYTHONUTF8": "1"}
    done = subprocess.run(
        [sys.executable, "-c", script], env=os.environ | settings, capture_output=True, check=True
    )
    assert done.stdout.decode() == scrubgym.make(HARD).reset(seed=3).text() + "\n"


def test_the_breaches_can_be_hidden_and_the_reward_stays(env):
    hidden, action = scrubgym.make(hide_breaches=True), {"action_type": "remove_duplicates"}
    first = hidden.reset(task_id="employee_demo")
    assert "By column" in env.reset(task_id="employee_demo").text()
    assert first.text().endswith("\n\n20 steps left.")
    assert {first.issues_remaining, *(column.issues for column in first.column_info)} == {None}
    assert (first.metrics.data_quality_score, first.dataset_info["duplicate_count"]) == (None, None)
    second = hidden.step(action)
    assert second.text() == "Dropped 3 rows. 19 steps left."
    assert second.reward == env.step(action).reward
    problems = {"action_type": "inspect", "params": {"view": "problems"}}
    assert "does not show" in hidden.step(problems).error


def test_an_episode_with_overrides_is_custom(env):
    env.reset(seed=1, difficulty="hard", kinds=["duplicate_row"], rows=10, max_steps=500)
    overrides = {"rows": 10, "kinds": ["duplicate_row"], "max_steps": 500}
    assert (env.state.difficulty, env.state.overrides) == ("custom", overrides)
    env.reset("employee_demo", episode_id="mine")
    assert (env.state.task_name, env.state.overrides) == ("employee_demo", {})
    assert env.state.difficulty != "custom"


def test_a_reset_gets_the_columns_that_it_asks_for_or_is_refused(env):
    with pytest.raises(scrubgym.ScrubgymError, match=r"`columns` can be at most \d+") as refused:
        env.reset(seed=1, columns=120)
    widest = int(str(refused.value).partition("at most ")[2].partition(",")[0])
    assert {len(env.reset(seed, columns=widest, rows=20).column_info) for seed in range(3)} == {
        widest
    }
