"""The flat routes, used as the clients of the older environments use them."""

import json
import shutil
import socket
import subprocess
from statistics import fmean

import pytest

import scrubgym
from scrubgym.server.settings import ServerSettings
from tests.manual import ROOT, page
from tests.server.servers import CORPUS, INSPECT, SUBMIT, bundle_of, serving, solution


def test_a_table_client_finds_its_fields_at_the_top(drawn):
    first = drawn.post("/reset", {"difficulty": "beginner"})
    assert first["task_name"] == "task_1_basic_cleaning"
    assert (len(first["dataset_preview"]), first["reward"], first["done"]) == (5, 0, False)
    action = {"action_type": "fix_missing_values", "column_index": 2, "confidence": 0.9}
    result = drawn.post("/step", action | {"reasoning": "", "session_id": first["session_id"]})
    assert {"column_info", "feedback", "rows_cleaned", "issues_remaining", "text"} < result.keys()
    assert result == {**result["observation"], **{k: result[k] for k in ("observation", "info")}}
    assert result["step_count"] == result["info"]["step_count"] == 1


def test_options_may_stand_in_the_query_and_the_body_wins(drawn):
    here = scrubgym.make("easy_001").reset(seed=3, kinds=["whitespace", "blank"], rows=40)
    query = "/reset?task_id=easy_001&seed=9&kinds=whitespace&kinds=blank&rows=40"
    assert drawn.post(query, {"seed": 3})["text"] == here.text()


def test_a_sql_client_may_wrap_its_action(stored):
    first = stored.post("/sqlite/reset", {"task_name": "clean"})
    assert "CREATE TABLE" in first["observation"]["schema_info"]
    action = {"query": "SELECT 1 AS one", "submit": True}
    result = stored.post("/sqlite/step", {"action": action, "timeout_s": 30})
    assert (result["query_result"], result["error"], result["done"]) == ([{"one": 1}], None, True)


@pytest.mark.skipif(not shutil.which("curl"), reason="there is no curl")
def test_a_bare_curl_replays_the_three_json_examples():
    examples = ROOT / "scrubgym/recipes/builtin/json-examples"
    with serving("--env", "json", "--recipe", "json-examples") as server:

        def curl(path, *options):
            command = ["curl", "-s", "--noproxy", "*", "-X", "POST", server.url + path, *options]
            return json.loads(subprocess.run(command, capture_output=True, check=True).stdout)

        for path in ("/step", "/grader"):
            assert "POST /reset first" in server.post(path, {"step_rewards": [1]}, 409)["detail"]
        result = curl("/reset")
        for number, name in enumerate(["person", "player", "product"], 1):
            assert (result["step_number"], result["total_tasks"]) == (number, 3)
            assert result["broken_json"].strip() == (examples / f"{name}.txt").read_text().strip()
            action = {"repaired_json": (examples / f"{name}.json").read_text()}
            result = curl("/step", "-d", json.dumps(action))
            assert (result["reward"], result["done"]) == (1, number == 3)
            assert result["info"]["checks"] == dict.fromkeys(
                ["valid_json", "schema_valid", "exact_match"], True
            )
        assert curl("/grader")["score"] == 1
        assert server.get("/metadata")["envs"] == ["json"]


def test_the_grader_scores_the_named_episode_and_believes_no_reward(stored):
    task = bundle_of("table_easy").task
    environment = scrubgym.make(env="tabular", corpus=CORPUS)
    actions = [action for action, _ in solution(environment, task, task_id=task.id)]
    environment.reset(task_id=task.id)
    session = {"session_id": stored.post("/reset", {"task_id": task.id})["session_id"]}
    infos = []
    while not environment.score():
        environment.step(actions[0])
        infos.append(stored.post("/step", actions.pop(0) | session))
    assert 0 < (score := environment.step(SUBMIT).score) < 1

    other = stored.post("/reset")
    invented = {"task_id": "table_easy", "step_rewards": [1.0] * 9}
    for named in (session, {"step_infos": infos}, {"step_infos": [{}, infos[-1]["info"]]}):
        assert stored.post("/grader", invented | named)["score"] == score
    assert stored.post("/grader", invented | {"step_infos": [{"score": 1}]})["score"] == 0
    assert "several" in stored.post("/grader", {"step_infos": [*infos, other]}, 422)["detail"]
    assert "no such session" in stored.post("/grader", {"session_id": "x"}, 404)["detail"]


def test_a_step_after_the_end_changes_nothing_and_pays_nothing(stored):
    bundle = bundle_of("json_easy")
    action = {"repaired_json": bundle.private.files["answer.json"].decode()}
    stored.post("/json/reset", {"task_id": bundle.task.id})
    assert stored.post("/json/step", action)["reward"] == 1
    state = stored.get("/json/state")
    again = stored.post("/json/step", action)
    assert (again["reward"], again["done"], again["step_count"]) == (0, True, 1)
    assert stored.get("/json/state") == state
    assert (state["task_name"], state["rewards"], state["done"]) == ("json_easy", [1], True)


def test_a_malformed_action_names_its_field_and_costs_nothing(stored):
    stored.post("/reset")
    for action, words in [
        (INSPECT | {"confidence": 2}, "confidence"),
        (INSPECT | {"colum": "a"}, "Did you mean 'column'"),
        ({"action": "submit"}, "`action` must be"),
        ([], "must be a JSON object"),
    ]:
        assert words in stored.send("POST", "/step", 422, data=json.dumps(action)).json()["detail"]
    assert stored.send("POST", "/step", 400, data="action_type=submit").json()["code"]
    marked = b"\xef\xbb\xbf" + json.dumps(INSPECT).encode()  # As PowerShell saves it.
    assert stored.send("POST", "/step", data=marked).json()["step_count"] == 1


def test_a_session_stays_with_its_environment(stored):
    session = stored.post("/reset")["session_id"]
    assert stored.get("/tabular/state")["session_id"] == session
    assert "belongs to /tabular" in stored.get("/json/state", 404, session_id=session)["detail"]


def test_the_baseline_is_the_heuristics_real_score(drawn):
    from scrubgym.core.environment import Reset
    from scrubgym.envs.json_repair.baselines.heuristic import heuristic
    from scrubgym.generation.make import built_in_tasks
    from scrubgym.generation.sources import RecipeSource

    reply, name = drawn.post("/json/baseline"), "easy_syntax_fix"
    environment, source, scores = scrubgym.make(name), RecipeSource(built_in_tasks(), "json"), []
    for seed in reply["seeds"]:
        environment.reset(seed)
        output = heuristic(source(Reset(seed=seed, task_name=name)).task)
        scores.append(environment.step({"repaired_json": output.decode()}).score)
    assert reply["scores"][name] == fmean(scores) > 0
    assert list(reply["scores"]) == [task["task_id"] for task in drawn.get("/json/tasks")["tasks"]]


@pytest.mark.parametrize(("env", "field"), [("tabular", "action_type"), ("sqlite", "query")])
def test_the_server_describes_itself(drawn, env, field):
    assert drawn.get(f"/{env}/metadata")["env"] == env
    action = drawn.get(f"/{env}/tasks")["action_schema"]
    assert field in action["properties"]
    assert drawn.get(f"/{env}/schema")["action"] == action
    for path in ("docs", "redoc"):
        assert f"/{env}/openapi.json" in drawn.send("GET", f"/{env}/{path}").text


def test_every_route_and_setting_is_documented(drawn):
    names = [*drawn.get("/openapi.json")["paths"], *ServerSettings.model_fields]
    manual = page("docs/serving.md").replace("-", "_")
    assert [name for name in names if f"{name}`" not in manual and f"{name} " not in manual] == []


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"env": "tables"}, "no environment 'tables'"),
        ({"env": "tabular", "recipe": "json"}, "no tabular task here, only json"),
        ({"recipe": "json", "corpus": CORPUS}, "not both"),
        ({"corpus": "nowhere"}, "not a corpus"),
        ({"corpus": CORPUS, "split": "test"}, "no split 'test'"),
        ({"max_sessions": 0}, "Bad --max-sessions"),
        ({"reward": "big"}, "Bad --reward"),
        ({"token": ""}, "Bad --token"),
        ({"port": 70_000}, "from 0 to 65535"),
    ],
)
def test_a_mistaken_start_names_its_cause(arguments, message):
    with pytest.raises(scrubgym.ScrubgymError, match=message):
        scrubgym.serve(**{"port": 0} | arguments)


def test_a_taken_port_is_a_mistake(cli):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        assert "already in use" in cli("serve", "--port", taken.getsockname()[1], code=2).stderr


def test_an_argument_wins_over_its_variable(monkeypatch):
    for name, value in {"ENV": "json", "SEALED": "1", "RECIPE": ""}.items():
        monkeypatch.setenv(f"SCRUBGYM_{name}", value)
    assert ServerSettings.of(env="sqlite", sealed=None) == ServerSettings(env="sqlite", sealed=True)
    monkeypatch.setenv("SCRUBGYM_TOKEN", "")
    with pytest.raises(scrubgym.ScrubgymError, match="Bad SCRUBGYM_TOKEN"):
        ServerSettings.of()
