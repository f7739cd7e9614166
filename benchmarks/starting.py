"""Times whole processes, from start to exit."""

import subprocess
import sys
from statistics import median

from benchmarks.harness import Benchmark, Comparison, Side
from benchmarks.side import Figures, timed


def process(*arguments: str) -> Figures:
    seconds = []
    for _ in range(5):
        with timed() as figures:
            subprocess.run([sys.executable, *arguments], check=True, capture_output=True)
        seconds.append(figures["seconds"])
    return {"seconds": median(seconds)}


IMPORT_PANDAS = Side("starting", "process", ("-c", "import pandas"))
_RESET = "import scrubgym; scrubgym.make('task_2_advanced_cleaning').reset()"
BENCHMARK = Benchmark(
    [
        Comparison(
            "`import scrubgym`, `make`, first `reset`",
            "`import pandas`",
            *(Side("starting", "process", ("-c", _RESET)), IMPORT_PANDAS, "at most", 2.5),
        ),
        Comparison(
            "`scrubgym --help`",
            "`import pandas`",
            *(
                Side("starting", "process", ("-m", "scrubgym", "--help")),
                IMPORT_PANDAS,
                "at most",
                1,
            ),
        ),
    ]
)
