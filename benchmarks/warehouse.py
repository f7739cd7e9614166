"""Times drawing and certifying a warehouse task, and how that grows with its size."""

import resource
import sys
from pathlib import Path
from statistics import median

from benchmarks.harness import Benchmark, Comparison, Side
from benchmarks.side import Figures, sized, timed
from scrubgym.core.environment import Reset
from scrubgym.generation.sources import RecipeSource
from scrubgym.recipes.recipe import load_recipe

LEVEL = 5
"""The first with noisy controls."""
SMALL, LARGE = sized((50_000, 500_000), quick=(10_000, 30_000))
SEEDS = range(sized(3, quick=1))


def draw(rows: int, *seeds: int) -> Figures:
    """A task of level 1 is drawn first, so that no import is timed."""
    source = RecipeSource(load_recipe("warehouse"), "warehouse")
    source(Reset(seed=0, level=1))
    with timed() as figures:
        tasks = {seed: source(Reset(seed=seed, level=LEVEL, rows=rows)).task for seed in seeds}
    for seed, task in tasks.items():
        for name, data in task.files.items():
            path = Path(f"rows-{rows}", str(seed), name)
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_bytes(data)
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
    bytes_in_unit = 1 if sys.platform == "darwin" else 1024
    return {"seconds": figures["seconds"] / len(seeds), "megabytes": peak * bytes_in_unit / 1e6}


def read_csv(rows: int) -> Figures:
    """Read the files that `draw` has just written, five times over."""
    import pandas as pd

    paths, seconds = list(Path(f"rows-{rows}").rglob("*.csv")), []
    for _ in range(5):
        with timed() as figures:
            for path in paths:
                pd.read_csv(path)
        seconds.append(figures["seconds"])
    return {"seconds": median(seconds) / len(SEEDS)}


_SMALL, _LARGE = (Side("warehouse", "draw", (rows, SEEDS[-1])) for rows in (SMALL, LARGE))
_ROWS = f"{SMALL:,} rows"
BENCHMARK = Benchmark(
    [
        Comparison(
            f"drawing a warehouse task of {_ROWS}",
            "`pandas.read_csv` of its files",
            Side("warehouse", "draw", (SMALL, *SEEDS)),
            Side("warehouse", "read_csv", (SMALL,)),
            "at most",
            200,
        ),
        Comparison(f"one of {LARGE:,} rows", _ROWS, _LARGE, _SMALL, "at most", 12),
        Comparison("its peak memory", _ROWS, _LARGE, _SMALL, "at most", 10, "megabytes"),
    ]
)
