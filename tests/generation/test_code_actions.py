"""Code actions, in process, through `run` and through the server."""

import json
import shlex
from concurrent.futures import ThreadPoolExecutor
from functools import partial

import psutil
import pytest

import scrubgym
from scrubgym.agents.prompting import Move, system_prompt
from scrubgym.core.families import family_names
from scrubgym.core.task_folder import output_file
from scrubgym.corpus.corpus import Corpus
from scrubgym.generation.code.actions import CodeAction
from scrubgym.generation.family import family_of
from scrubgym.pipeline.inference import Inference
from tests.agents.conftest import mock  # noqa: F401
from tests.agents.endpoint import called, said
from tests.manual import code_blocks
from tests.processes import wait_for
from tests.server.servers import CORPUS, ask, serving

RECIPE = """
recipe: 1
name: spaces
tables:
  people: {rows: 20, columns: {key: {type: id}, age: {type: int, min: 1, max: 90}, city: {type: choice, values: [Oslo, Bern, Lima, Riga, Doha, Apia]}}}
tasks:
  - {name: table, env: tabular, count: 1, corruptions: [{kind: whitespace, at: city, rate: 0.6}]}
  - {name: database, env: sqlite, goal: clean, count: 1, corruptions: [{kind: whitespace, at: city, rate: 0.6}]}
  - {name: document, env: json, difficulty: easy, count: 1, kinds: [trailing_comma]}
  - {name: export, env: warehouse, businesses: all, level: 1, count: 1}
"""  # noqa: E501

SOLUTIONS = {
    "output.csv": """
import pandas as pd
table = pd.read_csv("input.csv", dtype=str, keep_default_na=False)
table["city"] = table["city"].str.replace("[^A-Za-z]", "", regex=True)
table.to_csv("output.csv", index=False)
""",
    "output.sqlite": """
import re, shutil, sqlite3
database = sqlite3.connect(shutil.copy("input.sqlite", "output.sqlite"))
database.execute("PRAGMA journal_mode = WAL")
database.create_function("letters", 1, lambda text: re.sub("[^A-Za-z]", "", text))
database.execute("UPDATE people SET city = letters(city)")
database.commit()
database.close()
""",
    "output.json": r"""
import re
open("output.json", "w").write(re.sub(r",(\s*[]}])", r"\1", open("input.txt").read()))
""",
}
SUBMIT = {"submit": True}


@pytest.fixture(scope="module")
def spaces(bubblewrap, tmp_path_factory):
    folder = tmp_path_factory.mktemp("spaces")
    (folder / "recipe.yaml").write_text(RECIPE)
    scrubgym.build(folder / "recipe.yaml", folder / "corpus", seed=1, workers=1)
    return folder / "corpus"


def solution_for(task):
    return SOLUTIONS.get(output_file(task)) or "\n".join(family_of(task.env).worked_code(task))


def scripted_model(corpus, asked):
    """Looks around, wastes a step, solves the task from its files, and submits."""
    tasks = (bundle.task for bundle in Corpus.open(corpus))
    code = solution_for(next(task for task in tasks if task.brief.strip() in asked.opening))
    if "tools" in asked.body:
        actions = [{"command": "ls"}, {"python": "1"}, {"code": code}, SUBMIT]
        return called(json.dumps(actions[asked.step]))
    replies = ["```bash\nls\n```", "Hm.", f"Now:\n```python\n{code}\n```", json.dumps(SUBMIT)]
    return said(replies[asked.step])


def test_a_model_solves_each_family_through_run(spaces, mock, cli, tmp_path):  # noqa: F811
    mock.answer = partial(scripted_model, spaces)
    cli("run", spaces, "--agent", "llm", "--actions", "code", "--out", out := tmp_path / "out")
    run = json.loads((out / "run.json").read_text())
    assert (run["agent"], run["settings"]["actions"]) == ("lab/model-1-code", "code")
    bundles = list(Corpus.open(spaces))
    assert {bundle.task.env for bundle in bundles} == set(family_names())
    for bundle in bundles:
        task, family = bundle.task, family_of(bundle.task.env)
        output = (out / f"{task.id}{family.suffix_for(task)}").read_bytes()
        assert family.count(task, bundle.private, output).score == 1
        transcript = json.loads((out / "transcripts" / f"{task.id}.json").read_text())
        steps = transcript["steps"]
        assert [step["reward"] for step in steps] == [0, 0, 0, transcript["score"]] == [0, 0, 0, 1]
        assert [bool(step["wasted"]) for step in steps] == [False, True, False, False]
        files = {name.partition("/")[0] for name in task.files}
        assert {"TASK.md", "task.json", *files} <= set(steps[1]["prompt"].split())


def test_a_model_solves_each_family_through_the_server(spaces, mock):  # noqa: F811
    mock.answer = partial(scripted_model, spaces)
    with serving("--corpus", spaces, "--actions", "code", "--reward", "signed") as server:
        for env in family_names():
            played = Inference.of(scrubgym.LLM(replies="tools"), f"{server.url}/{env}", None, [])
            seen = [seen for _, seen in played.episode(played.tasks[0], 0)]
            assert ([each.reward for each in seen], seen[-1].score) == ([0, 0, 0, 1], 1)
        schema = server.get("/schema")
        assert {"code", "command", "submit"} < schema["action"]["properties"].keys()
        assert {"stdout", "error"} < schema["observation"]["properties"].keys()
        with server.socket() as socket:
            ask(socket, "reset")
            assert ask(socket, "step", {"command": "echo hi"})["observation"]["stdout"] == "hi\n"
            assert ask(socket, "step", SUBMIT)["reward"] == -1


def test_the_folder_is_the_unpacked_task_and_no_more(spaces, tmp_path):
    unpacked = scrubgym.unpack(spaces, tmp_path / "tasks")
    env = scrubgym.make("table", corpus=spaces, actions="code")
    first = env.reset()
    text = (unpacked / first.task_id / "TASK.md").read_text()
    assert first.brief in text
    assert first.text().startswith(text)
    assert "60 seconds, 2,048 MB of memory" in first.text()
    listed = env.step({"command": f"ls; ls {spaces}/private {spaces} 2>&-"}).stdout.split()
    assert listed == sorted(path.name for path in (unpacked / first.task_id).iterdir())
    assert "No module named 'scrubgym'" in env.step({"code": "import scrubgym"}).stdout


def test_no_count_of_faults_is_told(spaces):
    assert "trailing comma (" in scrubgym.make("document", corpus=spaces).reset().text()
    env = scrubgym.make("document", corpus=spaces, actions="code")
    first = env.reset()
    told = first.model_dump_json() + env.step({"command": "cat TASK.md task.json"}).stdout
    assert "trailing comma" not in told
    assert first.steps_left == 10


@pytest.mark.parametrize("task", ["table", "database", "document"])
def test_the_example_in_task_md_writes_a_readable_output(spaces, task):
    env = scrubgym.make(task, corpus=spaces, actions="code", reward="signed")
    last = env.step(Move.of(CodeAction, env.reset().text()).action.model_copy(update=SUBMIT))
    assert (last.error, last.score) == (None, 0)
    assert -1 < last.reward < 0 if task == "document" else last.reward == 0


def test_a_passed_limit_or_a_bad_action_costs_a_step_and_the_last_step_pays(spaces):
    sandbox = scrubgym.Sandbox(limits=scrubgym.Limits(disk_mb=1))
    env = scrubgym.make("document", corpus=spaces, actions="code", sandbox=sandbox, sealed=True)
    env.reset(max_steps=4)
    code = SOLUTIONS["output.json"]
    assert "limit of 1 MB of disk" in env.step({"command": "seq 999999 > big"}).text()
    assert "not both" in env.step({"code": "1", "command": "ls", "submit": True}).error
    solved = env.step({"code": code, "command": ""})
    assert (solved.reward, solved.score, env.score()) == (0, None, None)
    last = env.step({})
    assert (last.reward, last.score, last.done) == (1, 1, True)
    assert env.step({"command": "rm output.json"}).score == 1
    assert json.loads(env.output())


@pytest.mark.parametrize(
    ("command", "reason"),
    [
        ("true", "it was not written"),
        ("ln -s input.csv output.csv", "it is a link"),
        ("truncate -s 11M output.csv", "it has 11,534,336 bytes"),
    ],
)
def test_an_unreadable_output_scores_nothing_and_says_why(spaces, command, reason):
    env = scrubgym.make("table", corpus=spaces, actions="code")
    env.reset()
    last = env.step({"command": command, "submit": True})
    assert (last.score, env.output()) == (0, b"")
    assert f"`output.csv` cannot be graded: {reason}" in last.error


def test_closing_an_environment_stops_its_step(spaces):
    env = scrubgym.make("table", corpus=spaces, actions="code")
    env.reset()
    with ThreadPoolExecutor() as threads:
        step = threads.submit(env.step, {"command": "sleep 300"})
        wait_for(lambda: [p for p in psutil.Process().children(True) if p.name() == "sleep"])
        env.close()
        assert "was stopped" in step.result().error


def test_the_signed_reward_ranks_outputs_that_all_score_nothing(spaces):
    def reward(command):
        env = scrubgym.make("table", corpus=spaces, actions="code", reward="signed")
        env.reset()
        last = env.step({"command": f"{command} input.csv > output.csv", "submit": True})
        assert last.score == 0
        return last.reward

    assert 0 == reward("cat") > reward("head -n 19") > reward("head -n 3") > reward("wc") == -1


def test_the_signed_reward_is_offered_with_each_familys_own_actions():
    def rewards(task, *actions):
        played = scrubgym.make(task, corpus=CORPUS, reward="signed")
        played.reset()
        return [played.step(action).reward for action in actions]

    spoil = {"action_type": "correct_values", "params": {"drop_rows": [1, 2, 3]}}
    before, after = rewards("tabular", spoil, {"action_type": "submit"})
    assert before == 0 > after > -1
    assert rewards("clean", {"query": "SELECT 1"}, SUBMIT) == [0, 0]
    assert rewards("json", {"repaired_json": "{"}, {"repaired_json": "{"}) == [-0.5, -0.5]


def test_a_sandboxed_command_has_what_it_is_given_and_no_corpus(spaces, tmp_path, monkeypatch):
    monkeypatch.setenv("GIVEN", "given")
    monkeypatch.setenv("KEPT", "kept")
    (tool := tmp_path / "tool.py").write_text(SOLUTIONS["output.json"])
    line = f"ls {spaces}/private 2>&-; echo $GIVEN $KEPT; python {shlex.quote(str(tool))} 2>&-"
    sandbox = scrubgym.Sandbox("bubblewrap", read_only=[tool], variables=["GIVEN"])
    out = scrubgym.run(spaces, scrubgym.Command(line), tmp_path / "out", sandbox=sandbox)
    (path,) = (out / "transcripts").glob("document-*")
    assert json.loads(path.read_text())["log"] == "given"
    assert json.loads((out / path.name).read_text())


@pytest.mark.parametrize(
    ("agent", "options", "words"),
    [
        ("heuristic", {"actions": "code"}, "not for a built-in agent"),
        (scrubgym.Command("ls"), {"actions": "code"}, "takes no actions"),
        (print, {"sandbox": "bubblewrap"}, "only for --actions code"),
        (print, {"actions": "cod"}, "Did you mean 'code'"),
        (
            scrubgym.Command("ls"),
            {"sandbox": scrubgym.Sandbox("bubblewrap", read_only=[CORPUS.parent])},
            "would show the corpus",
        ),
    ],
)
def test_options_that_would_mislead_are_refused(bubblewrap, agent, options, words, tmp_path):
    with pytest.raises(scrubgym.ScrubgymError, match=words):
        scrubgym.run(CORPUS, agent, tmp_path / "out", **options)


def test_nothing_starts_without_bubblewrap(monkeypatch, tmp_path):
    monkeypatch.setenv("PATH", str(tmp_path))
    for start in (
        lambda: scrubgym.make(corpus=CORPUS, actions="code"),
        lambda: scrubgym.run(CORPUS, print, tmp_path / "out", actions="code"),
        lambda: scrubgym.serve(corpus=CORPUS, actions="code", port=0),
    ):
        with pytest.raises(scrubgym.ScrubgymError, match="apt install bubblewrap"):
            start()


@pytest.mark.parametrize(
    ("reply", "action"),
    [
        ("Look:\n```python\nprint(1)\n```\nThen more.", {"code": "print(1)"}),
        ("```Bash\r\nls\r\n```", {"command": "ls"}),
        ("1. Run\n   ```\n   if x:\n       y\n   ```", {"code": "if x:\n    y"}),
        ("```py\ndraft\n```\n```py\nfinal\n```\n```text\nits output\n```", {"code": "final"}),
        ("```py\nx = '<think>', {\"submit\": 1}, '```'\n```", {"code": "x = '<think>', {\"submit\": 1}, '```'"}),  # noqa: E501
        ("````py\nx = '''\n```\n'''\n````", {"code": "x = '''\n```\n'''"}),
        ('<think>\n```py\ndraft\n```\n</think>{"submit": true}', SUBMIT),
        ("<think>\n```py\nleft open\n</think>```sh\nls\n```", {"command": "ls"}),
        ('```json\n{"code": "1"}\n```', {"code": "1"}),
        ('```\n{"submit": true}\n```', SUBMIT),
        (system_prompt(CodeAction).partition("\nWhen")[0], CodeAction.example),
        ("```py\ndraft\n```\n```python\ncut off", None),
        ("```sql\nSELECT 1\n```", None),
    ],
)  # fmt: skip
def test_a_reply_may_be_a_fenced_block(reply, action):
    move = Move.of(CodeAction, reply)
    assert (None if move.wasted else move.action.model_dump(exclude_defaults=True)) == action


def test_the_manuals_episode_runs(bubblewrap):
    variables = {}
    exec(code_blocks("docs/code.md", "python")[0], variables)
    assert 0 < variables["obs"].score < 1
