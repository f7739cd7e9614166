"""A project's sensors, with their requests carried out in this process on its real instance."""

import json
import os
import shutil
import time
from datetime import UTC, datetime

import dagster as dg
import pytest

import scrubgym
from scrubgym.corpus.corpus import Corpus
from scrubgym.definitions import retries
from scrubgym.definitions.dead_runs import HOST_TAG, fail_dead_runs
from scrubgym.pipeline.submissions import Inbox

# Dagster warns of the tags that it adds to a request for two partitions.
pytestmark = pytest.mark.filterwarnings("ignore:Non-compliant tag keys")


@pytest.fixture
def corpus(project):
    settings = project / "scrubgym.yaml"
    settings.write_text(settings.read_text().replace("[reference, heuristic]", "[reference]"))
    scrubgym.build(project / "recipe.yaml", project / "releases" / "one" / "corpus", workers=1)
    return project / "releases" / "one" / "corpus"


@pytest.fixture
def tick(project, instance):
    """Evaluates a sensor, and returns the result of each run that it requests."""

    def evaluate(name):
        defs = scrubgym.dagster_definitions(project)
        sensor = defs.resolve_sensor_def(f"scrubgym_{name}")
        context = dg.build_sensor_context(
            instance, instance_ref=instance.get_ref(), definitions=defs
        )
        data = sensor.evaluate_tick(context)
        for addition in data.dynamic_partitions_requests:
            instance.add_dynamic_partitions(addition.partitions_def_name, addition.partition_keys)
        return [launch(defs, r.job_name or sensor.job_name, r, instance) for r in data.run_requests]

    return evaluate


def launch(defs, job, request, instance):
    return defs.resolve_job_def(job).execute_in_process(
        request.run_config,
        instance,
        request.partition_key,
        raise_on_error=False,
        tags=request.tags,
    )


def succeeded(runs):
    return [run.success for run in runs]


def entrants(corpus):
    return json.loads((corpus.parent / "leaderboard.json").read_text())["entrants"]


def test_a_submission_is_retried_after_a_failure_and_regraded_after_a_correction(
    project, corpus, tick
):
    folder = scrubgym.run(corpus, "reference", project / "inbox" / "one" / "team", workers=1)
    opened = Corpus.open(corpus)
    fresh = next(shard for shard in opened.manifest.shards if not shard.anchor)
    last = folder / f"{opened.task_headers(fresh)[0].id}.csv"
    right = last.read_bytes()
    last.write_text("wrong")
    (folder / "COMPLETE").touch()

    (obstacle := corpus.parent / "results").touch()
    assert succeeded(tick("submissions")) == [False]
    obstacle.unlink()
    assert succeeded(tick("submissions")) == [True]
    assert tick("submissions") == []

    def versions():
        history = json.loads((corpus.parent / "versions" / "inbox" / "team.json").read_text())
        return [version["score"] for version in history["versions"]]

    assert versions() == [7 / 8]
    last.write_bytes(right)
    assert tick("submissions") == []  # More files may be on their way.
    for _ in range(2):  # The same outputs again are no new version.
        (folder / "COMPLETE").touch()
        assert succeeded(tick("submissions")) == [True]
        assert versions() == [7 / 8, 1]
    assert succeeded(tick("leaderboard")) == [True]
    assert [(e["agent"], e["score"], e["version"]) for e in entrants(corpus)] == [("team", 1, 2)]
    assert "version 2</span>" in (corpus.parent / "report.html").read_text("utf-8")


def test_a_misplaced_submission_is_named_once_and_never_scored(project, corpus, tick):
    outputs, inbox = (
        scrubgym.run(corpus, "unchanged", project / "out", workers=1),
        project / "inbox",
    )
    places = {
        "one/a b": ("one/a b", "A name has"),
        "onee/team": ("onee/team", "There is no release 'onee'. Did you mean 'one'?"),
        "one/deep/out": ("one/deep", "one folder too deep, in 'out'"),
        "one/deeper/out": ("one/deeper/out", "too deep"),
        "shallow": ("shallow", "too shallow"),
        "elsewhere": ("one/empty", "None of its files is named after a task"),
    }
    for place, (marked, _) in places.items():
        shutil.copytree(outputs, inbox / place)
        (inbox / marked).mkdir(exist_ok=True)
        (inbox / marked / "COMPLETE").touch()

    runs = tick("submissions")
    told = [run.get_step_failure_events()[0].step_failure_data.error.message for run in runs]
    listed = (inbox / "PROBLEMS.txt").read_text().splitlines()
    assert len(told) == len(listed) == len(places)
    for marked, why in places.values():
        for messages in (told, listed):
            assert any(f"'inbox/{marked}'" in message and why in message for message in messages)
    assert tick("submissions") == []
    assert not (corpus.parent / "results").exists()

    for marker in inbox.rglob("COMPLETE"):
        marker.unlink()
    assert tick("submissions") == []
    assert not (inbox / "PROBLEMS.txt").exists()

    (inbox / "one" / "deeper" / "COMPLETE").touch()
    for output in outputs.iterdir():
        shutil.copy(output, inbox / "one" / "deeper")
    later = Inbox.read(inbox, {"one": corpus}, time.time() + 31)
    assert [submission.folder.name for submission in later.ready] == ["deeper"]


def test_a_partial_run_never_replaces_a_whole_one(project, corpus, tick, caplog):
    trial = scrubgym.run(corpus, "reference", project / "trial", limit=2, workers=1)
    written = sorted(trial.iterdir())
    scrubgym.grade(corpus, trial, workers=1)
    assert [e.covered for e in scrubgym.leaderboard(corpus).entrants] == [2]

    assert succeeded(tick("baselines")) == [True]
    assert sorted(trial.iterdir()) == written
    assert len(scrubgym.grade(corpus, trial, workers=1).tasks) == 2
    assert "keeps the whole run of reference" in caplog.text

    errored = shutil.copytree(corpus.parent / "outputs" / "reference", project / "errored")
    run = json.loads((errored / "run.json").read_text())
    run["errored"] = {max(errored.glob("*.csv")).stem: "The endpoint was down."}
    (errored / "run.json").write_text(json.dumps(run))
    assert scrubgym.grade(corpus, errored, workers=1).errored == 1

    assert [(e.covered, e.errored) for e in scrubgym.leaderboard(corpus).entrants] == [(10, 0)]
    assert tick("baselines") == []

    # Version 0.1.0 stored a partial run in the whole one's place.
    results = corpus.parent / "results"
    scrubgym.grade(corpus, trial, workers=1)
    (results / "partial" / "reference.json").replace(results / "reference.json")
    assert succeeded(tick("baselines")) == [True]

    stored = json.loads((results / "reference.json").read_text())
    (results / "reference.json").write_text(json.dumps({**stored, "scoring": 1}))
    assert succeeded(tick("baselines")) == [True]


def test_a_failed_scheduled_build_is_retried_at_once_and_then_after_a_pause(
    project, instance, tick, monkeypatch
):
    defs = scrubgym.dagster_definitions(project)
    context = dg.build_schedule_context(
        instance, datetime(2027, 1, 1, tzinfo=UTC), repository_def=defs.get_repository_def()
    )
    schedule = defs.resolve_schedule_def("scrubgym_next_release")
    (request,) = schedule.evaluate_tick(context).run_requests
    (obstacle := project / "releases").touch()
    assert not launch(defs, "scrubgym_build", request, instance).success
    assert succeeded(tick("failed_release")) == [False]
    obstacle.unlink()
    assert tick("failed_release") == []
    monkeypatch.setattr(retries, "SECONDS_BEFORE_RETRY", (0,))
    assert succeeded(tick("failed_release")) == [True]
    assert (project / "releases" / "2027-01-01" / "corpus" / "manifest.json").exists()
    assert tick("failed_release") == []


def test_only_a_run_of_ours_whose_process_is_gone_is_failed(instance):
    def started(job, pid, ago=0, **tags):
        run = instance.add_run(dg.DagsterRun(job, tags=tags))
        event = dg.DagsterEvent(dg.DagsterEventType.RUN_START.value, job, pid=pid)
        instance.report_dagster_event(event, run.run_id, timestamp=time.time() - ago)
        return run.run_id

    gone, alive = 2**22 + 1, os.getpid()
    dead = {started("scrubgym_run", gone), started("scrubgym_run", alive, ago=1e6)}
    started("scrubgym_run", alive)
    started("scrubgym_run", gone, **{HOST_TAG: "another machine"})
    started("a_users_own", gone)
    assert set(fail_dead_runs(instance)) == dead
    assert {run.run_id for run in instance.get_runs() if run.is_failure} == dead
