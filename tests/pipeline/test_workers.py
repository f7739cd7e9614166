import os
import time
from dataclasses import dataclass

import psutil
import pytest

from scrubgym.generation.processes import ProcessPool
from scrubgym.pipeline import building
from scrubgym.pipeline.plan import Build
from scrubgym.pipeline.workers import Workers


@dataclass
class Job:
    fails: bool = False
    tasks: int = 1


def process_of(job):
    if job.fails:
        raise ValueError("a bad shard")
    return os.getpid()


def test_kept_processes_serve_every_step_until_one_fails_or_the_block_ends():
    with Workers(2).kept() as workers:
        first = workers.map(process_of, [Job(), Job()], "first", [])
        started = {child.pid for child in psutil.Process().children()}
        assert set(workers.map(process_of, [Job()], "second", [])) <= started
        with pytest.raises(ValueError, match="a bad shard"):
            workers.map(process_of, [Job(fails=True)], "third", [])
        last = workers.map(process_of, [Job(), Job()], "fourth", [])
        assert started.isdisjoint(last)
    assert not any(map(psutil.pid_exists, first + last))


def test_few_tasks_get_processes_only_if_they_fill_many_shards(monkeypatch):
    monkeypatch.setattr("scrubgym.pipeline.workers.cpu_count", lambda: 2)
    assert set(Workers().map(process_of, [Job(tasks=45)] * 2, "small", [])) == {os.getpid()}
    assert os.getpid() not in Workers().map(process_of, [Job(tasks=2)] * 5, "large", [])


def test_a_build_of_a_few_large_tasks_certifies_them_on_several_processes(monkeypatch, tmp_path):
    monkeypatch.setattr("scrubgym.pipeline.workers.cpu_count", lambda: 2)
    monkeypatch.setattr(building, "_corrupt_shard", lambda build, job: os.getpid())
    monkeypatch.setattr(building, "assemble", lambda build, processes: processes)

    def processes(recipe):
        build = Build.start(recipe, tmp_path / recipe, seed=1, count=2)
        return building.corrupt_seeds(build, Workers())

    assert set(processes("starter")) == {os.getpid()}
    assert os.getpid() not in processes("warehouse")


HELD = []


def grow():
    HELD.append(b"x" * 20_000_000)
    time.sleep(1.1)  # loky looks at a worker's memory once a second.
    return os.getpid()


def test_a_worker_that_has_grown_is_replaced_without_a_warning(monkeypatch, recwarn):
    monkeypatch.setenv("LOKY_MAX_MEMORY_LEAK_SIZE", "1e7")
    pool = ProcessPool(1)
    processes = {future.result() for future in [pool.submit(grow) for _ in range(3)]}
    pool.close()
    assert len(processes) == 2
    assert not [warning for warning in recwarn if "worker" in str(warning.message)]
