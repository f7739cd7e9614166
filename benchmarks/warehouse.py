"""Times drawing and certifying a warehouse task, and how that grows with its level."""

import resource
import sys
from pathlib import Path
from statistics import fmean

from benchmarks.harness import Benchmark, Comparison, Side
from benchmarks.side import Figures, sized, timed
from scrubgym.core.environment import Reset
from scrubgym.envs.warehouse.levels import level_of
from scrubgym.generation.sources import RecipeSource
from scrubgym.recipes.recipe import load_recipe

# Level 16 is the nearest to 50,000 rows, and level 40 is the highest.
LOW, HIGH = sized((16, 40), quick=(3, 4))
SEEDS = range(sized(3, quick=1))


def draw(level: int) -> Figures:
    """A task of level 1 is drawn first, so that no import is timed."""
    source, seconds = RecipeSource(load_recipe("warehouse"), "warehouse"), []
    source(Reset(seed=0, level=1))
    for seed in SEEDS:
        with timed() as figures:
            files = source(Reset(seed=seed, level=level)).task.files
        seconds.append(figures["seconds"])
        for name, data in files.items():
            path = Path(f"level-{level}", str(seed), name)
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_bytes(data)
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
    bytes_in_unit = 1 if sys.platform == "darwin" else 1024
    return {"seconds": fmean(seconds), "megabytes": peak * bytes_in_unit / 1e6}


def read_csv(level: int) -> Figures:
    """Read the files that `draw` has just written."""
    import pandas as pd

    paths = list(Path(f"level-{level}").rglob("*.csv"))
    pd.read_csv(paths[0])
    with timed() as figures:
        for path in paths:
            pd.read_csv(path)
    return {"seconds": figures["seconds"] / len(SEEDS)}


def _named(level: int) -> str:
    return f"level {level} ({level_of(level).rows:,} rows)"


_LOW, _HIGH = (Side("warehouse", "draw", (level,)) for level in (LOW, HIGH))
_GROWTH = level_of(HIGH).rows / level_of(LOW).rows
BENCHMARK = Benchmark(
    [
        Comparison(
            f"drawing a warehouse task of {_named(LOW)}",
            "`pandas.read_csv` of its files",
            *(_LOW, Side("warehouse", "read_csv", (LOW,)), "at most", 200),
        ),
        Comparison(f"one of {_named(HIGH)}", f"level {LOW}", _HIGH, _LOW, "at most", 1.2 * _GROWTH),
        Comparison("its peak memory", f"level {LOW}", _HIGH, _LOW, "at most", _GROWTH, "megabytes"),
    ]
)
