"""A real `dask scheduler` and two workers, on loopback."""

from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from pathlib import Path

import pytest
from distributed import Client

import scrubgym
from scrubgym.pipeline.cluster import run_on_cluster
from tests.processes import contents, free_port, running, wait_for


@pytest.fixture
def cluster(tmp_path):
    """The scheduler's address, a client to watch it with, and the workers by name."""
    port, log = free_port(), tmp_path / "dask.log"
    address, quiet = f"tcp://127.0.0.1:{port}", ["--host", "127.0.0.1", "--no-dashboard"]
    with ExitStack() as stack:
        local = ["--dashboard-address", "127.0.0.1:0"]
        stack.enter_context(running("dask", "scheduler", "--port", port, *quiet, *local, log=log))
        options = [*quiet, *local, "--nthreads", 1, "--no-nanny", "--local-directory", tmp_path]
        workers = {
            name: stack.enter_context(
                running("dask", "worker", address, "--name", name, *options, log=log)
            )
            for name in ("a", "b")
        }
        client = stack.enter_context(Client(address, timeout=120, set_as_default=False))
        client.wait_for_workers(2, timeout=120)
        yield address, client, workers


def test_a_cluster_builds_and_grades_as_one_machine_does_even_if_a_worker_is_killed(
    cluster, small_tasks, tmp_path
):
    (address, client, workers), (recipe, unbroken) = cluster, small_tasks
    scrubgym.build(recipe, tmp_path / "whole", seed=1, cluster=address)
    assert contents(tmp_path / "whole") == contents(unbroken)

    def b_is_certifying():
        processing = client.run_on_scheduler(
            lambda dask_scheduler: [w.name for w in dask_scheduler.workers.values() if w.processing]
        )
        return "b" in processing and list(tmp_path.glob(".wounded.staging/reports/*"))

    def kill_b():
        wait_for(b_is_certifying)
        workers["b"].kill()

    with ThreadPoolExecutor() as threads:
        killing = threads.submit(kill_b)
        scrubgym.build(recipe, tmp_path / "wounded", seed=1, cluster=address)
        killing.result()
    assert contents(tmp_path / "wounded") == contents(unbroken)

    outputs = scrubgym.run(unbroken, "unchanged", tmp_path / "outputs", workers=1)
    for output in sorted(outputs.glob("*.csv"))[10:]:
        output.unlink()
    assert scrubgym.grade(unbroken, outputs, cluster=address) == scrubgym.grade(unbroken, outputs)


def test_a_worker_that_cannot_see_the_folder_is_named(cluster, tmp_path, monkeypatch):
    """A relative path is another folder for the workers, as any path is on another machine."""
    address, _, _ = cluster
    (tmp_path / "here" / "shard").mkdir(parents=True)
    monkeypatch.chdir(tmp_path)
    with pytest.raises(scrubgym.ScrubgymError, match=r"worker tcp://127.* cannot see here"):
        list(run_on_cluster(address, str, [1], [Path("here")]))
