"""The calls that the clients of the three older environments make."""

import scrubgym
from tests.manual import code_blocks


def test_the_calls_of_autoclean_ai(drawn):
    listed = {task["task_id"]: task for task in drawn.get("/tasks")["tasks"]}
    assert {"easy_001", "medium_001", "hard_001"} < listed.keys()
    assert listed["easy_001"]["description"] == listed["task_1_basic_cleaning"]["description"]

    first = drawn.post("/reset", {"difficulty": "beginner", "seed": 42})
    session, info = {"session_id": first["session_id"]}, first["dataset_info"]
    assert info["shape"] == [first["row_count"], len(info["columns"])]
    assert sum(info["null_counts"].values()) > 0
    dropped = drawn.post("/step", {"action_type": "drop_nulls", "params": {}} | session)
    assert set(dropped["dataset_info"]["null_counts"].values()) == {0}
    last = drawn.post("/submit", session)
    assert (last["done"], last["score"]) == (True, 0)


def test_the_calls_of_sqlite_rescue():
    variables = {}
    exec(code_blocks("docs/migrating.md", "python")[0], variables)
    assert (variables["reward"], variables["done"], variables["obs"].error) == (0, True, None)
    assert variables["env"].state() == ("easy_data_cleaning", 2)


def test_an_episode_has_the_ten_tasks_of_json_repair_env():
    env = scrubgym.make(recipe="json-extended")
    observation, names = env.reset(seed=1), []
    while not observation.done:
        names.append(observation.task_name)
        observation = env.step({"repaired_json": "{}", "explanation": ""})
    assert (len(set(names)), names[3], observation.score) == (10, "extreme_multilevel_repair", 0)
