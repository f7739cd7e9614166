"""Times today's code against version 0.1.0, which `make bench` installs from the git history.

Both versions run the same functions, so these use only what both export.
"""

import shutil
import time
from pathlib import Path
from statistics import fmean, median

import scrubgym
from benchmarks.building import build
from benchmarks.harness import RECIPES, Benchmark, Comparison, Side
from benchmarks.side import Figures, sized, timed

_STARTER_NAMES = 9


def setup() -> Figures:
    """The release builds the one task, and writes the output, that both versions grade."""
    scrubgym.build(RECIPES / "easy.yaml", "one", seed=1, count=1, workers=1)
    scrubgym.run("one", "heuristic", "outputs", workers=1)
    return {}


def starter() -> Figures:
    count = sized(100, quick=5)
    return {"rate": _STARTER_NAMES * count / build("starter", count, 2)["seconds"]}


def hard_resets() -> Figures:
    """The first half of the resets fill the value pools, and are not timed."""
    env, seconds, count = scrubgym.make("task_3_full_pipeline"), [], sized(40, quick=10)
    for seed in range(2 * count):
        start = time.process_time()
        env.reset(seed=seed)
        seconds.append(time.process_time() - start)
    return {"milliseconds": fmean(seconds[count:]) * 1000}


def score() -> Figures:
    output, seconds = _output(), []
    for _ in range(1 + 20):
        with timed() as figures:
            result = scrubgym.score("one", output.stem, output)
        assert result.score > 0
        seconds.append(figures["seconds"])
    return {"milliseconds": median(seconds[1:]) * 1000}


def grade() -> Figures:
    seconds = []
    for turn in range(1 + sized(5, quick=1)):
        (folder := Path(f"agent-{turn}")).mkdir(exist_ok=True)
        shutil.copy(_output(), folder)
        with timed() as figures:
            (result,) = scrubgym.grade("one", folder, workers=1).tasks
        assert result.score > 0
        seconds.append(figures["seconds"])
    return {"milliseconds": median(seconds[1:]) * 1000}


def _output() -> Path:
    (output,) = Path("outputs").glob("*.csv")
    return output


def _sides(ours: str, released: str) -> tuple[Side, Side]:
    return Side("release", ours), Side("release", released, released=True)


BENCHMARK = Benchmark(
    [
        Comparison(
            "`starter` tasks built on two workers",
            "version 0.1.0",
            *(*_sides("starter", "starter"), "at least", 3, "rate"),
        ),
        Comparison(
            "the CPU time of a `reset` that draws a hard table",
            "version 0.1.0",
            *(*_sides("hard_resets", "hard_resets"), "as fast", 3, "milliseconds"),
        ),
        Comparison(
            "`scrubgym.score` of one output",
            "`grade` in version 0.1.0",
            *(*_sides("score", "grade"), "as fast", 50, "milliseconds"),
        ),
    ],
    setup=Side("release", "setup", released=True),
)
