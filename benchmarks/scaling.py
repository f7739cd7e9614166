"""Measures how `build` and `grade` scale to ten times the tasks, on two workers."""

import shutil

from benchmarks.building import SMALL, build, command
from benchmarks.harness import Benchmark, Comparison, Side
from benchmarks.side import Figures, sized


def build_and_grade(count: int) -> Figures:
    built = build(str(SMALL), count, 2)
    shutil.rmtree("outputs", ignore_errors=True)
    command("run", "corpus", "--agent", "unchanged", "--out", "outputs")
    graded = command("grade", "corpus", "outputs", "--workers", 2)
    return {
        "seconds": built["seconds"] + graded["seconds"],
        "megabytes": max(built["megabytes"], graded["megabytes"]),
    }


_MANY, _FEW = sized((50_000, 5_000), quick=(2_000, 200))
_SIDES = [Side("scaling", "build_and_grade", (count,)) for count in (_MANY, _FEW)]
BENCHMARK = Benchmark(
    [
        Comparison(
            f"`build` and `grade` of {_MANY:,} small tasks", f"{_FEW:,}", *_SIDES, "at most", 11
        ),
        Comparison("their peak memory", f"{_FEW:,}", *_SIDES, "at most", 1.5, "megabytes"),
    ]
)
