"""`scrubgym ui`: the real webserver and daemon."""

import json
import shutil
import sys
import urllib.request

import scrubgym
from scrubgym.corpus.corpus import Corpus
from tests.processes import descendants, free_port, is_alive, running, wait_for

OLD_INSTANCE_SETTINGS = """\
telemetry:
  enabled: false

concurrency:
  runs:
    max_concurrent_runs: 1  # Each run uses every core already.
"""


def ask(port, query):
    body, headers = json.dumps({"query": query}).encode(), {"content-type": "application/json"}
    try:
        request = urllib.request.Request(f"http://127.0.0.1:{port}/graphql", body, headers)
        with urllib.request.urlopen(request, timeout=60) as reply:
            return json.load(reply)["data"]
    except OSError:
        return None


def test_the_daemon_runs_baselines_and_grades_the_inbox_and_the_ui_shows_it(project, tmp_path):
    settings = project / "scrubgym.yaml"
    settings.write_text(settings.read_text().replace("[reference, heuristic]", "[unchanged]"))
    corpus = project / "releases" / "one" / "corpus"
    scrubgym.build(project / "recipe.yaml", corpus)
    perfect = scrubgym.run(corpus, "reference", tmp_path / "perfect")
    inbox, port = project / "inbox" / "one", free_port()

    def submit(name, *, complete=True):
        folder = shutil.copytree(perfect, inbox / name)
        (folder / ("COMPLETE" if complete else "notes.txt")).touch()
        return folder

    # It claims the name of a baseline, and that the tasks it got wrong do not count.
    ids = [bundle.task.id for bundle in Corpus.open(corpus)]
    claims = {
        "agent": "unchanged",
        "corpus": "",
        "checksums": {},
        "errored": dict.fromkeys(ids, ""),
    }
    (submit("a-bad") / "run.json").write_text(json.dumps({"format": 1, **claims}))
    for task_id in ids:
        (inbox / "a-bad" / f"{task_id}.csv").write_bytes(b"\0")
    submit("b-unfinished", complete=False)
    submit("c|odd")

    def ranking():
        board = corpus.parent / "leaderboard.json"
        entrants = json.loads(board.read_text())["entrants"] if board.exists() else []
        return [(e["agent"], e["self_reported"], e["score"]) for e in entrants]

    def staleness():
        query = '{assetNodeOrError(assetKey:{path:["task_bundles"]}){...on AssetNode{staleStatus(partition:"one")}}}'  # noqa: E501
        return ask(port, query)["assetNodeOrError"]["staleStatus"]

    def statuses(job):
        runs = ask(port, "{runsOrError{...on Runs{results{jobName status}}}}")["runsOrError"]
        return [run["status"] for run in runs["results"] if run["jobName"] == f"scrubgym_{job}"]

    # A command that never ends is under way throughout, in an instance that version 0.1.0 set up.
    (project / "instance" / "dagster.yaml").write_text(OLD_INSTANCE_SETTINGS)
    endless = f"{sys.executable} -c 'import time; time.sleep(600)'"
    options = ["--agent-command", endless, "--out", tmp_path / "endless", "--workers", 1]
    with (
        running("scrubgym", "run", corpus, *options, log=tmp_path / "run.log") as command,
        running("scrubgym", "ui", "--port", port, log=tmp_path / "ui.log") as ui,
    ):
        wait_for(lambda: ask(port, "{version}"), pause=0.5)
        wait_for(lambda: "STARTED" in statuses("run"), pause=0.5)
        submit("d-good")
        wait_for(lambda: len(ranking()) == 3, pause=0.5)
        assert ranking() == [("unchanged", False, 0), ("d-good", True, 1), ("a-bad", True, 0)]

        assert [len(statuses(job)) for job in ("build", "baseline", "grade")] == [1, 1, 2]
        assert statuses("run") == ["STARTED", "SUCCESS"]
        for process in (command, *descendants(command)):
            process.kill()
        wait_for(lambda: statuses("run") == ["FAILURE", "SUCCESS"], pause=0.5)
        wait_for(lambda: statuses("bad_submission") == ["FAILURE"], pause=0.5)

        assert staleness() == "FRESH"
        recipe = project / "recipe.yaml"
        recipe.write_text(recipe.read_text("utf-8").replace("max: 210", "max: 220"), "utf-8")
        ask(port, "mutation{reloadWorkspace{__typename}}")
        assert staleness() == "STALE"

        family = descendants(ui)
        ui.terminate()
        assert ui.wait() == 0
        assert len(family) >= 2
        assert list(filter(is_alive, family)) == []
