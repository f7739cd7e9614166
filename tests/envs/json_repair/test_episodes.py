import ast
import json
import os
import re
import subprocess
import sys

import pytest

import scrubgym
from scrubgym.core.agent import play
from tests.envs.json_repair.tasks import EASY, HARD, JSON, MEDIUM, NAMES, certified

BROKEN = [
    '{"name": "Alice", "age": 30, "email": "alice@example.com",}',
    '{"user": "Bob", "score": "95", "active": "true"}',
    "{product: 'Laptop', price: '999.99', specs: {ram: '16gb', storage: 512}}",
]
RIGHT = [
    '{"name": "Alice", "age": 30, "email": "alice@example.com"}',
    '{"user": "Bob", "score": 95, "active": true, "role": "user"}',
    '{"product": "Laptop", "price": 999.99, "specs": {"ram": "16GB", "storage": 512}, '
    '"available": true}',
]
TWO_OF_THREE = '{"user": "Bob", "score": 95, "active": true}'


def examples(task=None, **options):
    return scrubgym.make(task, recipe="json-examples", **options)


def hand_in(env, text):
    return env.step({"repaired_json": text, "explanation": "none"})


def test_a_reset_that_names_no_task_plays_the_three_examples_in_order():
    env = examples()
    obs = env.reset()
    for number, (name, broken, right) in enumerate(zip(NAMES, BROKEN, RIGHT, strict=True), 1):
        assert (obs.task_name, obs.broken_json, obs.done) == (name, broken, False)
        assert (obs.step_number, obs.total_tasks, obs.steps_left) == (number, 3, 4 - number)
        assert (obs.brief in obs.text()) == (number == 1)
        assert broken in obs.text()
        obs = hand_in(env, right)
        assert obs.reward == 1
    assert (obs.done, obs.score, env.state.rewards) == (True, 1, (1, 1, 1))
    assert hand_in(env, RIGHT[2]).reward == 0


def test_a_step_pays_its_score_times_the_rubric_and_the_episode_scores_the_mean():
    env = examples()
    env.reset()
    rewards = [hand_in(env, text).reward for text in (RIGHT[0], TWO_OF_THREE, BROKEN[2])]
    assert rewards == pytest.approx([1, 2 / 3 * 0.4, 0])
    assert env.state.score == pytest.approx((1 + 2 / 3 + 0) / 3)


@pytest.mark.parametrize(
    ("text", "exact"),
    [
        ('{"role": "user", "active": true, "score": 9.5e1, "user": "B\\u006fb"}', True),
        (RIGHT[1].replace("true", "1"), False),
        (RIGHT[1].replace("95", "96"), False),
        (RIGHT[1].replace("}", ', "more": null}'), False),
        (f"[{RIGHT[1]}]", False),
    ],
)
def test_a_step_grades_the_answer_and_its_near_misses_as_grading_a_file_does(text, exact):
    env = examples(MEDIUM)
    env.reset()
    obs, bundle = hand_in(env, text), certified("json-examples", name=MEDIUM).bundle
    alignment = JSON.align(bundle.task, bundle.private, text.encode())
    assert obs.score == JSON.tally(bundle.private, alignment).score
    assert obs.rubric == JSON.rubric(alignment)
    assert obs.rubric.exact_match == exact


def test_tasks_that_the_steps_never_reach_score_nothing():
    env = examples()
    env.reset(max_steps=1)
    assert hand_in(env, RIGHT[0]).score == pytest.approx(1 / 3)


@pytest.mark.parametrize(
    ("task", "options"),
    [(MEDIUM, {}), (None, {"task_name": MEDIUM}), (None, {"difficulty": "medium"})],
)
def test_naming_a_task_gives_one_step(task, options):
    env = examples(task)
    assert env.reset(**options).total_tasks == 1
    obs = hand_in(env, RIGHT[1])
    assert (obs.done, obs.score) == (True, 1)


def test_the_plain_rubric_pays_for_an_input_handed_back():
    env = examples(MEDIUM, reward="rubric")
    env.reset()
    obs = hand_in(env, BROKEN[1])
    assert (obs.reward, obs.score) == (0.4, 0)


def test_a_sealed_episode_looks_the_same_after_a_right_and_a_wrong_answer_until_it_ends():
    def seen_after(first):
        env = examples(sealed=True)
        env.reset(episode_id="e")
        seen = [(hand_in(env, text), env.state) for text in (first, RIGHT[1])]
        return seen, hand_in(env, RIGHT[2])

    right, paid = seen_after(RIGHT[0])
    wrong, less = seen_after(RIGHT[0].replace("30", "31"))
    assert right == wrong
    assert (paid.reward, less.reward) == (3, 2)


@pytest.mark.parametrize(
    ("output", "reason"),
    [("[" * 100_000, "deeper"), (" " * 100_000_000, "larger"), ('["\ud800"]', "UTF-8")],
    ids=["deep", "long", "half a character"],
)
def test_an_output_that_cannot_be_read_scores_nothing_and_says_why(output, reason):
    env = examples(EASY)
    env.reset()
    obs = hand_in(env, output)
    assert (obs.score, obs.rubric.total) == (0, 0)
    assert reason in obs.feedback


def test_a_curriculum_chooses_the_kinds_their_rate_and_the_size():
    env = scrubgym.make(EASY)
    obs = env.reset(seed=3, kinds=["single_quotes"], rate=1, rows=10, columns=2)
    document = ast.literal_eval(re.sub("true|false|null", "None", obs.broken_json))
    assert obs.hint.startswith("Look for: single quotes (")
    assert "'" in obs.broken_json
    assert '":' not in obs.broken_json
    assert 10 in _list_lengths(document)
    with pytest.raises(scrubgym.ScrubgymError, match="Did you mean 'bare_key'"):
        env.reset(kinds=["bare_keys"])


def _list_lengths(value):
    if isinstance(value, dict):
        return [length for item in value.values() for length in _list_lengths(item)]
    return [len(value)] if isinstance(value, list) else []


def test_the_hint_says_less_as_the_difficulty_rises():
    def hints(name):
        return {json.loads(certified("json", i, name).bundle.task.rules)["hint"] for i in range(25)}

    for index in range(25):
        bundle = certified("json", index, EASY).bundle
        assert all(k.replace("_", " ") in bundle.task.rules for k in bundle.private.ledger.kinds)
    assert hints(MEDIUM) == {"The syntax is sound. The content does not fit the schema."}
    assert hints(HARD) == {"The syntax, the keys and the values may all be wrong."}


@pytest.mark.parametrize(("name", "most"), [(EASY, 12_000), (HARD, 30_000)])
def test_a_reference_episode_is_short_enough_to_read(name, most):
    for index in range(25):
        played = play(JSON.environment, JSON.reference, certified("json", index, name).bundle.task)
        texts = [obs.text() for obs in played.observations]
        assert sum(map(len, [*texts, played.actions[0].model_dump_json()])) <= most


def python(code, **env):
    command = [sys.executable, "-c", f"import scrubgym, sys\n{code}"]
    return subprocess.check_output(command, text=True, env={**os.environ, **env})


@pytest.mark.slow
def test_a_seed_gives_the_same_text_under_any_hash_seed_and_time_zone():
    code = f"""
env = scrubgym.make("{HARD}")
print(ascii([env.reset(seed=seed).text() for seed in range(12)]))
print(sorted({{"dagster", "great_expectations", "pandas", "json_repair"}} & set(sys.modules)))
"""
    first = python(code, PYTHONHASHSEED="1", TZ="Pacific/Kiritimati")
    assert first == python(code, PYTHONHASHSEED="2", TZ="America/Adak")
    assert first.endswith("\n[]\n")


def test_a_tabular_environment_loads_no_json_library():
    code = """
scrubgym.make("employee_demo").reset()
print(sorted({"jsonschema", "json_repair", "referencing"} & set(sys.modules)))
"""
    assert python(code) == "[]\n"
