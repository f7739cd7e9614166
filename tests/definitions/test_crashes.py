import signal
import subprocess
import sys

import pytest

import scrubgym
from tests.processes import contents, descendants, is_alive, running, wait_for


def test_a_build_killed_again_and_again_keeps_what_was_there_and_ends_the_same(
    small_tasks, tmp_path
):
    recipe, unbroken = small_tasks
    out, staging = tmp_path / "corpus", tmp_path / ".corpus.staging"
    scrubgym.build(recipe, out, count=1)
    earlier, finished = contents(out), {}

    for point in ("plan.json", "seeds/*.parquet", "reports/*.json", "corpus/manifest.json"):
        options = ["--out", out, "--seed", 1, "--workers", 2]
        with running("scrubgym", "build", recipe, *options, log=tmp_path / "log") as build:
            wait_for(lambda point=point: list(staging.glob(point)), pause=0.005)
            build.send_signal(signal.SIGSTOP)
            family = descendants(build)
            build.send_signal(signal.SIGKILL)
            assert build.wait() == -signal.SIGKILL
            wait_for(lambda family=family: not any(map(is_alive, family)))
        assert contents(out) == earlier
        for report in staging.glob("reports/*.json"):
            shard = staging / "corpus" / "public" / report.stem
            assert (
                finished.setdefault(shard.name, shard.stat().st_mtime_ns)
                == shard.stat().st_mtime_ns
            )

    scrubgym.build(recipe, out, seed=1)
    assert contents(out) == contents(unbroken)
    assert {path.name: path.stat().st_mtime_ns for path in (out / "public").iterdir()} == finished
    assert not staging.exists()


def test_a_write_that_fails_leaves_no_corpus_and_the_next_build_finishes(small_tasks, tmp_path):
    """A limit on file size stands in for a full disk: both fail a write half way."""
    recipe, unbroken = small_tasks
    script = """if True:
        import pathlib, resource, sys
        from scrubgym.pipeline import building, plan, workers
        build = plan.Build.start(sys.argv[1], pathlib.Path(sys.argv[2]), 1, None)
        building.draw_seeds(build, workers.Workers(1))
        resource.setrlimit(resource.RLIMIT_FSIZE, (5000, 5000))
        building.corrupt_seeds(build, workers.Workers(1))
    """
    out = tmp_path / "corpus"
    failed = subprocess.run([sys.executable, "-c", script, recipe, out], capture_output=True)
    assert b"File too large" in failed.stderr
    assert [*tmp_path.rglob("manifest.json"), *tmp_path.rglob("*.partial")] == []
    scrubgym.build(recipe, out, seed=1, workers=1)
    assert contents(out) == contents(unbroken)


def test_a_second_build_of_one_target_is_turned_away(small_tasks, tmp_path):
    recipe, unbroken = small_tasks
    out, elsewhere = tmp_path / "corpus", {"DAGSTER_HOME": str(tmp_path / "another instance")}
    options = ["--out", out, "--seed", 1, "--workers", 1]
    with running(
        "scrubgym", "build", recipe, *options, log=tmp_path / "log", env=elsewhere
    ) as first:
        wait_for((tmp_path / ".corpus.staging" / "plan.json").exists)
        first.send_signal(signal.SIGSTOP)
        with pytest.raises(scrubgym.ScrubgymError, match="Another process is writing"):
            scrubgym.build("tabular", out, seed=2, count=1)
        first.send_signal(signal.SIGCONT)
        assert first.wait() == 0
    assert contents(out) == contents(unbroken)


def test_a_build_that_is_asked_to_stop_does_so_quietly_and_keeps_its_work(small_tasks, tmp_path):
    staging, log = tmp_path / ".corpus.staging", tmp_path / "log"
    options = ["--out", tmp_path / "corpus", "--workers", 2, "--count", 5000]
    with running("scrubgym", "build", small_tasks[0], *options, log=log) as build:
        wait_for(lambda: list(staging.glob("seeds/*.parquet")))
        family = descendants(build)
        build.send_signal(signal.SIGTERM)
        assert build.wait() == 130
        wait_for(lambda: not any(map(is_alive, family)))
    assert "Traceback" not in log.read_text()
    assert list(staging.glob("seeds/*.parquet"))


def test_a_build_leaves_the_callers_signal_handlers_alone(small_tasks, tmp_path):
    before = signal.signal(signal.SIGTERM, signal.SIG_DFL)
    scrubgym.build(small_tasks[0], tmp_path / "corpus", count=1)
    assert signal.signal(signal.SIGTERM, before) == signal.SIG_DFL
