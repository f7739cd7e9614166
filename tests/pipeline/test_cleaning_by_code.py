"""`clean` takes the agents that `run` takes, and keeps a record of what they did."""

import json
import os
import subprocess
import sys
from pathlib import Path

import pytest
import typer

import scrubgym
from scrubgym.cli.commands import app
from tests.agents.conftest import mock  # noqa: F401
from tests.agents.endpoint import failure, said
from tests.drafts import read_csv, write_csv

CITIES = ["Lyon", "Paris", "Berlin", "Oslo"] * 10


@pytest.fixture
def dirty(tmp_path):
    rows = [[str(n), f" {city}" if n == 1 else city] for n, city in enumerate(CITIES)]
    return write_csv(tmp_path / "dirty.csv", ["id", "city"], rows)


def test_it_has_every_option_of_run_that_is_about_the_agent():
    commands = typer.main.get_command(app).commands
    run, clean = ({param.name for param in commands[name].params} for name in ("run", "clean"))
    assert run - clean == {"corpus", "limit", "split", "repeats", "restart", "workers"}


def test_a_model_cleans_by_code_and_its_script_repeats_it(bubblewrap, dirty, mock, cli):  # noqa: F811
    code = "open('output.csv', 'w').write(open('copy').read().replace(', ', ','))  # STEP_3"
    replies = ["```sh\ncp input.csv copy; exit 1\n```", "Hm.", f"```py\n{code}\n```"]
    mock.script = [*map(said, replies), said('{"submit": true}')]
    options = ("--agent", "llm", "--model", "mine", "--temperature", 0.5, "--actions", "code")
    printed = cli("clean", dirty, *options, "--out", out := dirty.with_name("out.csv")).stdout
    assert [row["city"] for row in read_csv(out)] == CITIES
    assert (mock.requests[0].body["model"], mock.requests[0].body["temperature"]) == ("mine", 0.5)
    transcript = json.loads(out.with_name("out.transcript.json").read_text())
    assert [step["reply"] for step in transcript["steps"][:3]] == replies

    script = out.with_name("out.script") / "clean.sh"
    assert str(script) in printed
    path = f"{Path(sys.executable).parent}:{os.environ['PATH']}"
    subprocess.run(["bash", script], check=True, env={"PATH": path})
    assert [row["city"] for row in read_csv(script.with_name("output.csv"))] == CITIES


def test_the_transcript_of_a_failed_episode_is_kept_until_the_next_try(dirty, mock):  # noqa: F811
    mock.script = [said('{"action_type": "inspect"}'), failure(500)]
    with pytest.raises(scrubgym.ScrubgymError, match="did not finish"):
        scrubgym.clean(dirty, scrubgym.LLM(retries=0), out := dirty.with_name("out.csv"))
    assert len(json.loads(out.with_name("out.transcript.json").read_text())["steps"]) == 1
    assert not out.exists()
    scrubgym.clean(dirty, "llm", out)
    assert json.loads(out.with_name("out.transcript.json").read_text())["errored"] is None
    assert out.exists()


def test_a_users_file_is_not_taken_for_an_earlier_transcript(dirty):
    dirty.with_name("out.transcript.json").write_text('{"steps": []}')
    with pytest.raises(scrubgym.ScrubgymError, match=r"transcript\.json exists"):
        scrubgym.clean(dirty, "llm", dirty.with_name("out.csv"))


def test_a_sandboxed_command_cannot_read_the_source(bubblewrap, dirty):
    command = scrubgym.Command(f"test ! -e {dirty} && sed -i 's/, /,/' input.csv")
    log = scrubgym.clean(
        dirty, command, dirty.with_name("out.csv"), sandbox="bubblewrap", name="sed"
    )
    assert (log.agent, [(c.old, c.new) for c in log.changes]) == ("sed", [(" Paris", "Paris")])
