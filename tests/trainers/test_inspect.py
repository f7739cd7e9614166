import json
import os
import shlex
import subprocess
import sys
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer
from pathlib import Path

import pytest
from inspect_ai import eval as evaluate
from inspect_ai.log import read_eval_log
from inspect_ai.model import ModelOutput, ModelUsage, get_model
from inspect_ai.solver import generate, solver
from inspect_ai.util import sandbox

import scrubgym
from scrubgym.core.families import family_names
from scrubgym.corpus.corpus import Corpus
from scrubgym.trainers import inspect_ai as tasks
from tests.agents.endpoint import called, serving
from tests.trainers.solutions import bundle_of, code_for, example, solution


@pytest.fixture
def settings(tmp_path):
    return {"log_dir": str(tmp_path / "logs"), "display": "none", "log_realtime": False}


def model(reply):
    def output(messages, *_):
        said = reply([message.text for message in messages])
        answer = ModelOutput.from_content("mockllm", *([said] if isinstance(said, str) else said))
        answer.usage = ModelUsage()  # Or Inspect downloads a tokenizer to count with.
        return answer

    return get_model("mockllm/model", custom_outputs=output, memoize=False)


def solver_of(*samples):
    """It knows a task by its brief, and sends the reference solver's next action."""
    scripts = {bundle_of(s.metadata).task.brief: solution(s.metadata) for s in samples}

    def reply(texts):
        actions = next(actions for brief, actions in scripts.items() if brief in texts[1])
        return f"Next:\n```json\n{json.dumps(actions[len(texts) // 2 - 1])}\n```"

    return reply


def test_the_example_scores_a_perfect_model_1_on_each_family(settings):
    samples = [task(count=1).dataset[0] for task in (tasks.tabular, tasks.sqlite, tasks.json)]
    scores = example("inspect_eval")["scores"](model(solver_of(*samples)), count=1, **settings)
    assert scores == {"scrubgym/tabular": 1, "scrubgym/sqlite": 1, "scrubgym/json": 1}


def test_a_model_sees_what_the_sft_export_shows(starter, settings, tmp_path):
    task = tasks.tabular("easy_001", corpus=starter)
    folder = scrubgym.export(starter, to="sft", out=tmp_path / "sft")
    rows = map(json.loads, (folder / "json" / "test-00000.jsonl").read_bytes().splitlines())
    messages = next(row["messages"] for row in rows if row["id"] == task.dataset[0].id)
    (log,) = evaluate(task, model(lambda texts: messages[len(texts)]["content"]), **settings)
    seen = [{"role": m.role, "content": m.text} for m in log.samples[0].messages]
    assert seen[:-1] == messages


def test_chatter_wastes_every_step_and_scores_0(settings):
    (log,) = evaluate(tasks.sqlite(count=1), model(lambda _: "Gladly!"), **settings)
    score = log.samples[0].scores["score"]
    assert (score.value, score.metadata["steps"]) == (0, 20)


def test_an_overflow_costs_no_step_and_a_reply_that_was_cut_off_is_not_carried_out(settings):
    def reply(texts):
        sent.append(texts)
        if len(texts) > 6:
            return "This model's maximum context length is 9 tokens.", "model_length"
        return '{"submit": true}', "stop" if "first 2 steps" in texts[1] else "max_tokens"

    sent = []
    (log,) = evaluate(tasks.sqlite(count=1), model(reply), **settings)
    assert [len(texts) for texts in sent] == [2, 4, 6, 8, 6, 8, 6]
    assert "cut off" in sent[1][-1]
    assert log.samples[0].scores["score"].metadata["steps"] == 5

    (log,) = evaluate(tasks.json(count=1), model(lambda _: ("No.", "model_length")), **settings)
    assert (log.status, log.results) == ("error", None)
    assert "does not fit" in log.error.message


def test_an_episode_that_a_limit_cuts_short_is_scored_as_it_stands(settings):
    task = tasks.tabular(count=1)
    (log,) = evaluate(task, model(solver_of(*task.dataset)), message_limit=8, **settings)
    assert log.samples[0].limit.type == "message"
    assert 0 < log.samples[0].scores["score"].value < 1


def test_a_failed_model_or_another_solver_gives_no_score(settings):
    def fail(_):
        raise RuntimeError("402")

    (failed,) = evaluate(tasks.json(count=1), model(fail), **settings)
    (other,) = evaluate(tasks.json(count=1), model(lambda _: "{}"), solver=generate(), **settings)
    assert (failed.status, failed.results) == (other.status, other.results) == ("error", None)
    assert "their own solver" in other.error.message


def test_a_dataset_is_named_after_the_recipe_that_it_is_drawn_from():
    names = [task(count=1).dataset.name for task in (tasks.json, tasks.warehouse)]
    assert names == ["starter", "warehouse"]


def test_a_corpus_gives_its_test_split(starter):
    wanted = [b.task for b in Corpus.open(starter) if b.task.split == "test"]
    ids = {sample.id for sample in tasks.sqlite(corpus=starter).dataset}
    assert ids == {task.id for task in wanted if task.env == "sqlite"}


@pytest.mark.slow
def test_the_inspect_command_finds_a_task_by_name(tmp_path):
    reply = solver_of(*tasks.json("medium_type_repair", count=1).dataset)

    class Endpoint(BaseHTTPRequestHandler):
        def do_POST(self):
            request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
            content = reply([message["content"] for message in request["messages"]])
            choice = {"index": 0, "message": {"role": "assistant", "content": content}}
            usage = {"prompt_tokens": 1, "completion_tokens": 1, "total_tokens": 2}
            self.send_response(200)
            self.send_header("Content-Type", "application/json")
            self.end_headers()
            self.wfile.write(
                json.dumps({"model": "m", "choices": [choice], "usage": usage}).encode()
            )

    with HTTPServer(("127.0.0.1", 0), Endpoint) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        command = (
            "eval scrubgym/json --model openai-api/local/m --display none "
            "-T task_name=medium_type_repair -T count=1 --max-retries 0"
        )
        url = f"http://127.0.0.1:{server.server_port}"
        env = os.environ | {"LOCAL_BASE_URL": url, "LOCAL_API_KEY": "none"}
        inspect = Path(sys.executable).with_name("inspect")
        subprocess.run([inspect, *command.split()], cwd=tmp_path, env=env, check=True)
        server.shutdown()
    log = read_eval_log(next((tmp_path / "logs").glob("*.eval")))
    assert log.results.scores[0].metrics["medium_type_repair"].value == 1


@pytest.fixture
def local(settings):
    """Inspect's one sandbox that needs no container."""
    return {**settings, "sandbox": "local"}


@pytest.mark.slow
def test_a_model_behind_an_endpoint_solves_a_task_of_each_family_by_code(small, local):
    chosen = [getattr(tasks, env)(recipe=small, count=1, actions="code") for env in family_names()]
    public = [bundle_of(task.dataset[0].metadata).task for task in chosen]

    def reply(asked):
        if asked.step:
            return called('{"answer": "Done."}', name="submit")
        task = next(task for task in public if task.brief.strip() in asked.opening)
        command = f"{sys.executable} - <<'END'\n{code_for(task)}\nEND"
        return called(json.dumps({"command": command}), name="bash")

    with serving() as mock:
        mock.answer = reply
        remote = get_model("openai-api/local/m", base_url=mock.url, api_key="none")
        logs = evaluate(chosen, remote, **local)
    assert [log.samples[0].scores["output"].value for log in logs] == [1] * len(chosen)


@pytest.mark.slow
def test_any_solver_finds_the_public_files_and_only_a_regular_file_is_graded(small, local):
    task = tasks.json(recipe=small, count=4, actions="code")
    ids = [sample.id for sample in task.dataset]
    solve = shlex.join([sys.executable, "-c", code_for(bundle_of(task.dataset[0].metadata).task)])
    linked = f"{solve} && mv output.json real && ln -s real output.json"
    commands = dict(zip(ids, [solve, linked, "mkfifo output.json", "true"], strict=True))

    @solver
    def own():
        async def play(state, _):
            listed = await sandbox().exec(["bash", "-c", f"ls; {commands[state.sample_id]}"])
            state.store.set("files", set(listed.stdout.split()))
            return state

        return play

    (log,) = evaluate(task, "none", solver=own(), **local)
    samples = {sample.id: sample for sample in log.samples}
    assert [samples[id_].scores["output"].value for id_ in commands] == [1, 0, 0, 0]
    assert set(log.samples[0].store["files"]) == {
        "TASK.md",
        "task.json",
        "input.txt",
        "schema.json",
    }
    image = Path(task.sandbox.config).read_text()
    assert (task.sandbox.type, "pandas==" in image, "scrubgym" in image) == ("docker", True, False)
