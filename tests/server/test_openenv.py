"""OpenEnv's own clients and validator hold the server to its protocol."""

import asyncio
import json
import shutil
import tomllib

import jsonschema
import pytest
import yaml
from mcp import ClientSession
from mcp.client.streamable_http import streamable_http_client
from openenv.cli.__main__ import app as openenv
from openenv.cli._cli_utils import validate_env_structure
from openenv.core import GenericEnvClient
from openenv.core.mcp_client import MCPToolClient
from typer.testing import CliRunner

import scrubgym
from scrubgym.core.environment import Reset
from scrubgym.generation.make import built_in_tasks
from scrubgym.generation.sources import RecipeSource
from tests.manual import ROOT, code_blocks
from tests.server.servers import CORPUS, INSPECT, SUBMIT, ask, hear, serving, solution


def validated(*arguments):
    result = CliRunner().invoke(openenv, ["validate", "--json", *map(str, arguments)])
    assert result.exit_code == 0, result.output
    return json.loads(result.stdout)


def assert_valid_folder(folder):
    results = {result["check_id"]: result["status"] for result in validated(folder)["results"]}
    assert results["static.manifest"] == "pass"


@pytest.mark.parametrize("env", ["tabular", "sqlite", "json"])
def test_an_episode_goes_just_as_it_does_in_process(drawn, env):
    options = {"seed": 5, "difficulty": "medium"}
    task = RecipeSource(built_in_tasks(), env)(Reset(**options)).task
    schemas = drawn.get(f"/{env}/schema")
    with GenericEnvClient(base_url=f"{drawn.url}/{env}").sync() as client:
        first = client.reset(**options, episode_id="mine")
        assert (first.observation["task_id"], first.done) == (task.id, False)
        assert task.brief in first.observation["text"]
        for action, expected in (played := solution(scrubgym.make(env=env), task, **options)):
            result = client.step({**action, "metadata": {}})
            assert (result.reward, result.done) == (expected.reward, expected.done)
            assert result.observation == expected.model_dump(mode="json") | {
                "text": expected.text(),
                "session_id": first.observation["session_id"],
            }
        jsonschema.validate(result.observation, schemas["observation"])
        state = client.state()
    jsonschema.validate(state, schemas["state"])
    assert (state["episode_id"], state["step_count"], state["score"]) == ("mine", len(played), 1)
    assert first.observation["session_id"] != "mine"


@pytest.mark.parametrize("prefix", ["", "/tabular", "/sqlite", "/json"])
def test_the_validator_passes_the_running_server(drawn, prefix):
    report = validated("--url", drawn.url + prefix, "--timeout", 60)
    assert (report["passed"], report["mode"]) == (True, "simulation")


def test_the_validator_passes_the_repositorys_manifest(tmp_path):
    """On a copy, since it fails a folder that changes while it looks, as ours does under test."""
    shutil.copy(ROOT / "openenv.yaml", tmp_path)
    assert_valid_folder(tmp_path)
    project = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]
    assert yaml.safe_load((ROOT / "openenv.yaml").read_text())["version"] == project["version"]


def test_a_space_is_valid_and_its_copy_of_the_code_serves(tmp_path):
    space = scrubgym.export(to="space", env="json", out=tmp_path / "space")
    assert_valid_folder(space)
    validate_env_structure(space)
    assert "ENV SCRUBGYM_ENV=json\n" in (space / "Dockerfile").read_text()
    assert "MIT License" in (space / "LICENSE").read_text()
    assert yaml.safe_load((space / "README.md").read_text().split("---")[1])["app_port"] == 7860
    ours, theirs = (
        tomllib.loads((folder / "pyproject.toml").read_text())["project"]["dependencies"]
        for folder in (ROOT, space)
    )
    assert len(theirs) == len(ours)
    assert all("==" in requirement for requirement in theirs)

    (space / "scrubgym/server/page/page.css").write_text("/* the copy */")
    with serving(env={"SCRUBGYM_ENV": "json", "PYTHONPATH": str(space)}) as server:
        assert server.send("GET", "/web/page.css").text == "/* the copy */"
        assert server.post("/reset", {"difficulty": "easy"})["task_name"] == "easy_syntax_fix"


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"to": "space", "corpus": CORPUS}, "would publish the answers"),
        ({"to": "space", "env": "jsn"}, "Did you mean 'json'"),
        ({"to": "public"}, "needs a corpus"),
        ({"to": "public", "corpus": CORPUS, "env": "json"}, "takes no --env"),
        ({"to": "spaces"}, "Did you mean 'space'"),
    ],
)
def test_a_mistaken_export_writes_nothing(tmp_path, arguments, message):
    with pytest.raises(scrubgym.ScrubgymError, match=message):
        scrubgym.export(**arguments, out=tmp_path / "out")
    assert list(tmp_path.iterdir()) == []


@pytest.mark.parametrize(
    ("message", "code", "words"),
    [
        ("{", "INVALID_JSON", "not JSON"),
        ('{"type": "step", "data": {"confidence": NaN}}', "INVALID_JSON", "not JSON"),
        (r'{"type": "step", "data": {"column": "\ud800"}}', "INVALID_JSON", "not JSON"),
        (b"\xff", "INVALID_JSON", "not JSON"),
        ("[]", "VALIDATION_ERROR", "must be a JSON object"),
        ('{"type": "stepp"}', "UNKNOWN_TYPE", "Did you mean 'step'"),
        ('{"type": "step", "data": 3}', "VALIDATION_ERROR", "`data` must be"),
        ('{"type": "step", "data": {"action_type": "mop"}}', "VALIDATION_ERROR", "action_type"),
        ('{"type": "reset", "data": {"sead": 1}}', "VALIDATION_ERROR", "Did you mean 'seed'"),
        ('{"type": "reset", "data": {"task_id": "x"}}', "VALIDATION_ERROR", "no task 'x'"),
        pytest.param("[" * 100_000, "VALIDATION_ERROR", "limit of 200 levels", id="deep"),
    ],
)
def test_a_bad_message_is_explained_and_the_episode_goes_on(stored, message, code, words):
    with stored.socket() as socket:
        ask(socket, "reset")
        ask(socket, "step", INSPECT)
        socket.send(message)
        error = hear(socket)
        assert (error["code"], error["step_count"]) == (code, 1)
        assert words in error["message"]
        assert ask(socket, "step", INSPECT)["observation"]["step_count"] == 2


def test_a_step_before_a_reset_is_an_error(stored):
    with GenericEnvClient(base_url=stored.url).sync() as client:
        with pytest.raises(RuntimeError, match=r"Reset first.*EXECUTION_ERROR"):
            client.step(SUBMIT)
        assert not client.reset().done


def test_any_mcp_client_can_play(stored):
    async def play():
        async with (
            streamable_http_client(f"{stored.url}/sqlite/mcp") as (read, write, session_id),
            ClientSession(read, write) as client,
        ):
            await client.initialize()
            assert [tool.name for tool in (await client.list_tools()).tools] == ["act", "new_task"]
            calls = [
                ("act", {"submit": True}),
                ("new_task", {"task_name": "clean"}),
                ("act", {"query": "SELECT 6 * 7 AS answer"}),
                ("act", {"submit": True}),
            ]
            return session_id(), [await client.call_tool(*call) for call in calls]

    session_id, (early, _, selected, submitted) = asyncio.run(play())
    assert early.isError
    assert selected.content[0].text.startswith("answer\n42\n")
    assert submitted.meta == {"step_count": 2, "reward": 0, "done": True, "score": 0}
    stored.send("POST", "/sqlite/mcp", 404, json={}, headers={"Mcp-Session-Id": session_id})


def test_an_agent_whose_trainer_resets_for_it_can_only_act(stored):
    with MCPToolClient(base_url=stored.url).sync() as client:
        client.reset(seed=1)
        assert [tool.name for tool in client.list_tools()] == ["act"]
        with pytest.raises(RuntimeError, match="no tool 'new_task'"):
            client.call_tool("new_task")
        assert client.call_tool("act", **INSPECT)["_meta"]["step_count"] == 1
        assert client.state().step_count == 1


def test_mcp_is_spoken_on_both_sockets(stored):
    call = {"jsonrpc": "2.0", "id": 7, "method": "ping"}
    with stored.socket() as socket:
        assert ask(socket, "mcp", call) == {"jsonrpc": "2.0", "id": 7, "result": {}}
        assert ask(socket, "mcp", call | {"method": "pong"})["error"]["code"] == -32601
    with stored.socket("/mcp") as socket:
        socket.send("{")
        assert json.loads(socket.recv())["error"]["code"] == -32700
        socket.send(json.dumps(call | {"method": "tools/call", "params": {"name": "new_task"}}))
        assert "Repairs:" in json.loads(socket.recv())["result"]["content"][0]["text"]


def test_the_manuals_example_plays_an_episode(drawn):
    variables = {}
    example = code_blocks("docs/serving.md", "python")[0]
    exec(example.replace("http://127.0.0.1:7860", drawn.url), variables)
    assert variables["result"].done
