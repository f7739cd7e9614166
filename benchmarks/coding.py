"""Times a code step in the sandbox, which needs Linux and bubblewrap."""

from statistics import median

import scrubgym
from benchmarks.harness import Benchmark, Comparison, Side
from benchmarks.side import Figures, timed
from benchmarks.starting import IMPORT_PANDAS

_CODE = "import pandas; print(len(pandas.read_csv('input.csv')))"


def step() -> Figures:
    """The first step starts the fork server, and is not timed."""
    env, seconds = scrubgym.make("task_2_advanced_cleaning", actions="code"), []
    env.reset(seed=1)
    for _ in range(1 + 5):
        with timed() as figures:
            observation = env.step({"code": _CODE})
        assert observation.stdout.strip().isdecimal(), observation.text()
        seconds.append(figures["seconds"])
    env.close()
    return {"seconds": median(seconds[1:])}


BENCHMARK = Benchmark(
    [
        Comparison(
            "a code step that imports pandas and reads the input",
            "`import pandas`",
            *(Side("coding", "step"), IMPORT_PANDAS, "at most", 0.5),
        )
    ]
)
