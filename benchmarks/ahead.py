"""Times the resets of a training loop that asks for hard tables in order."""

import time
from statistics import fmean

import scrubgym
from benchmarks.harness import Benchmark, Comparison, Side
from benchmarks.side import Figures, sized, timed

_EPISODE_SECONDS = 0.5


def resets(draw_ahead: int) -> Figures:
    """The loop sleeps in each episode, as it would while a model answers.

    The first half of the resets start the process and fill the value pools, and are not timed.
    """
    env = scrubgym.make("task_3_full_pipeline", draw_ahead=draw_ahead)
    seconds, count = [], sized(40, quick=10)
    for seed in range(2 * count):
        with timed() as figures:
            env.reset(seed=seed)
        seconds.append(figures["seconds"])
        time.sleep(_EPISODE_SECONDS)
    env.close()
    return {"milliseconds": fmean(seconds[count:]) * 1000}


BENCHMARK = Benchmark(
    [
        Comparison(
            "a `reset` of a hard table with `draw_ahead=2`",
            "without it",
            *(Side("ahead", "resets", (2,)), Side("ahead", "resets", (0,))),
            *("as fast", 10, "milliseconds"),
        )
    ]
)
