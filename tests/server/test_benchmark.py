"""A server whose scores can be compared: no custom tasks, and no task twice."""

import pytest

from scrubgym.corpus.corpus import Corpus
from tests.server.servers import CORPUS, SUBMIT, ask, serving


@pytest.mark.slow
def test_a_benchmark_refuses_overrides_and_serves_each_task_once():
    tasks = {bundle.task.name: bundle.task.id for bundle in Corpus.open(CORPUS)}
    with serving("--corpus", CORPUS, "--benchmark", "--hide-breaches") as server:
        for option in ({"seed": 1}, {"max_steps": 500}, {"kinds": ["duplicate_row"]}, {"rows": 10}):
            assert f"`{min(option)}`" in server.post("/reset", option, 403)["detail"]
        with server.socket("/ws") as socket:
            call = {"jsonrpc": "2.0", "id": 1, "method": "tools/list"}
            _, new_task = ask(socket, "mcp", call)["result"]["tools"]
            offered = set(new_task["inputSchema"]["properties"])
            assert offered == {"task_id", "task_name", "difficulty", "episode_id"}
            params = {"name": "new_task", "arguments": {"max_steps": 500}}
            assert ask(socket, "mcp", call | {"method": "tools/call", "params": params})["result"][
                "isError"
            ]

        server.post("/baseline")  # It uses up no task.
        first, second = server.post("/reset"), server.post("/reset")
        assert {first["task_id"], second["task_id"]} == {tasks["table_easy"], tasks["table_hard"]}
        assert first["issues_remaining"] is None
        for options in ({}, {"task_id": first["task_id"]}, {"task_name": "table_easy"}):
            assert "each task once" in server.post("/reset", options, 409)["detail"]
        session = {"session_id": first["session_id"]}
        server.post("/step", SUBMIT, 422)
        server.post("/grader", session, 409)
        assert server.post("/submit", session)["done"]

        server.post("/json/reset", {"task_name": "json_easy"})
        rest = server.post("/json/reset")
        assert (rest["task_id"], rest["total_tasks"]) == (tasks["json_hard"], 1)
        server.post("/json/reset", {}, 409)


@pytest.mark.slow
def test_a_benchmark_on_a_recipe_does_not_repeat_a_fixed_task():
    with serving("--recipe", "json-examples", env={"SCRUBGYM_BENCHMARK": "1"}) as server:
        assert server.post("/reset")["total_tasks"] == 3
        assert "is fixed" in server.post("/reset", {"difficulty": "easy"}, 409)["detail"]


def test_a_level_is_an_override_within_the_servers_limit(drawn):
    listed = drawn.get("/json/tasks")["tasks"][0]
    assert (listed["level"], listed["top_level"]) == (None, 8)
    session = drawn.post("/json/reset", {"task_id": listed["name"], "level": 2})["session_id"]
    state = drawn.get("/json/state", session_id=session)
    assert (state["level"], state["overrides"]) == (2, {"level": 2})
    assert "at most 12" in drawn.post("/json/reset", {"level": 13}, 422)["detail"]


def test_the_state_and_the_grader_show_an_eased_task_as_custom(drawn):
    overrides = {"rows": 10, "kinds": ["duplicate_row"], "max_steps": 500}
    session = {"session_id": drawn.post("/reset", {"difficulty": "hard"} | overrides)["session_id"]}
    drawn.post("/step", {"action_type": "remove_duplicates"} | session)
    for reply in (drawn.get("/state", **session), drawn.post("/grader", session)):
        assert (reply["difficulty"], reply["overrides"]) == ("custom", overrides)
