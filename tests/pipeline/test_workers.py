import os
from dataclasses import dataclass

import psutil
import pytest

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
