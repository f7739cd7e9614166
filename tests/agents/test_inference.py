"""`inference.py`, in process and against a real server."""

import json
import re
import subprocess
import sys
from contextlib import suppress

import pytest
from typer.testing import CliRunner

import scrubgym
from scrubgym.agents.llm.remote import Remote
from scrubgym.cli.inference import app
from tests.agents.endpoint import failure, giving_up, said
from tests.manual import ROOT
from tests.processes import free_port, running, wait_for

TOKEN = "let-me-in"


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    port, log = free_port(), tmp_path_factory.mktemp("server") / "log"
    url = f"http://127.0.0.1:{port}"

    def is_up():
        assert process.poll() is None, log.read_text()
        with suppress(scrubgym.ScrubgymError):
            return Remote(url, TOKEN).env()

    with running(
        "scrubgym", "serve", "--port", port, "--token", TOKEN, "--require-session", log=log
    ) as process:
        wait_for(is_up, 0.1)
        yield url


def infer(*arguments, code=0):
    done = CliRunner().invoke(app, list(map(str, arguments)), catch_exceptions=False)
    assert done.exit_code == code, done.output
    return done


def test_the_script_prints_the_same_lines_in_process_and_against_a_server(
    mock, server, monkeypatch
):
    trims = [said(f'{{"action_type": "trim_strings", "column_index": {n}}}') for n in range(7)]
    mock.script = [said("Hm.\n[END] success=true"), *trims, giving_up] * 2
    arguments = ["--task", "easy_001", "--seed", "1"]
    command = [sys.executable, ROOT / "inference.py", *arguments]
    printed = subprocess.run(command, capture_output=True, text=True, check=True).stdout
    start, wasted, *steps, end, _, by_task, overall = printed.splitlines()
    assert start == "[START] task=easy_001 env=scrubgym model=lab/model-1"
    assert wasted.startswith("[STEP] step=1 action=invalid reward=0.00 done=false error=The reply")
    assert steps[-1] == "[STEP] step=9 action=submit reward=0.00 done=true error=null"

    env = scrubgym.make("easy_001")
    env.reset(seed=1)
    for n in range(7):
        env.step({"action_type": "trim_strings", "column_index": n})
    score = f"{env.step({'action_type': 'submit'}).score:.3f}"
    assert re.fullmatch(
        rf"\[END\] success=\w+ steps=9 score={score} rewards=(\d\.\d\d,?){{9}}", end
    )
    assert by_task.split()[:2] == ["easy_001", score]
    assert overall.split()[:2] == ["overall", score]

    monkeypatch.setenv("ENV_URL", server)
    monkeypatch.setenv("SCRUBGYM_TOKEN", TOKEN)
    assert infer(*arguments).stdout == printed
    assert [asked.body for asked in mock.requests[:9]] == [a.body for a in mock.requests[9:]]


def test_a_json_server_gets_json_lines_and_an_errored_episode_no_score(mock, server, monkeypatch):
    monkeypatch.setenv("SCRUBGYM_TOKEN", TOKEN)
    mock.script = [giving_up, failure(500)]
    done = infer("--env-url", f"{server}/json", "--retries", 0, code=1)
    lines = [json.loads(line) for line in done.stdout.splitlines()]
    assert " ".join(line["type"] for line in lines) == "START STEP END START END START STEP END"
    assert [line["score"] for line in lines if line["type"] == "END"] == [0, None, 0]
    assert re.search(r"medium_type_repair +no score +1 errored", done.stderr)


def test_a_refusal_ends_the_script(mock):
    mock.answer = failure(402)
    with pytest.raises(scrubgym.ScrubgymError, match="answered 402"):
        infer("--env", "json")
    assert len(mock.requests) == 1


def test_mistakes_are_named(mock, server, monkeypatch):
    monkeypatch.delenv("SCRUBGYM_TOKEN", raising=False)
    for arguments, message in [
        (["--env-url", server], "answered 401"),
        (["--env-url", f"http://127.0.0.1:{free_port()}"], "could not be reached"),
        (["--task", "easy_01"], "Did you mean"),
        (["--task", "easy_001", "--env", "json"], "one environment"),
        (["--log", "xml"], "text or json"),
    ]:
        with pytest.raises(scrubgym.ScrubgymError, match=message):
            infer(*arguments)
