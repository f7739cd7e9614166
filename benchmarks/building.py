"""Times `scrubgym build` as a whole process, against the same functions called without Dagster."""

import shutil
import subprocess
import sys
import time
from pathlib import Path

import psutil

from benchmarks.harness import RECIPES, Benchmark, Comparison, Side
from benchmarks.side import Figures, sized, timed

TASKS = sized(10_000, quick=500)
SMALL = RECIPES / "small.yaml"


def command(*arguments: object) -> Figures:
    """Measure a command's time, and the peak total memory of all its processes."""
    peak = 0
    with timed() as figures:
        process = psutil.Popen([sys.executable, "-m", "scrubgym", *map(str, arguments)])
        while process.poll() is None:
            peak = max(peak, _memory(process))
            time.sleep(0.25)
    if process.returncode:
        raise subprocess.CalledProcessError(process.returncode, process.args)
    return figures | {"megabytes": peak / 1e6}


def _memory(process: psutil.Process) -> int:
    try:
        return sum(each.memory_info().rss for each in [process, *process.children(recursive=True)])
    except psutil.NoSuchProcess:
        return 0


def build(recipe: str, count: int, workers: int) -> Figures:
    shutil.rmtree("corpus", ignore_errors=True)
    options = ("--seed", 1, "--count", count, "--workers", workers)
    return command("build", recipe, "--out", "corpus", *options)


def bare_loop() -> Figures:
    from scrubgym.corpus import shards
    from scrubgym.generation.certification import certify
    from scrubgym.generation.family import family_of
    from scrubgym.generation.plan import TaskPlan
    from scrubgym.pipeline.plan import SHARD_SIZE
    from scrubgym.recipes.recipe import load_recipe

    with timed() as figures:
        recipe, family = load_recipe(SMALL), family_of("tabular")
        for start in range(0, TASKS, SHARD_SIZE):
            bundles = []
            for index in range(start, start + SHARD_SIZE):
                order = TaskPlan.of(recipe, recipe.entries[0], index, "train", 1)
                seed = family.draw_seed(order)
                assert not family.seed_problems(seed)
                bundles.append(certify(order, seed).bundle)
            halves = [(bundle.task.id, bundle.private) for bundle in bundles]
            Path(f"public-{start}").write_bytes(shards.pack_public([b.task for b in bundles]))
            Path(f"private-{start}").write_bytes(shards.pack_private(halves))
    return figures


_ONE, _TWO = (Side("building", "build", (str(SMALL), TASKS, workers)) for workers in (1, 2))
BENCHMARK = Benchmark(
    [
        Comparison(
            f"`build` of {TASKS:,} small tasks",
            "a bare loop",
            *(_ONE, Side("building", "bare_loop"), "at most", 1.25),
        ),
        Comparison("the same on two workers", "one worker", _TWO, _ONE, "as fast", 1.7),
    ],
)
