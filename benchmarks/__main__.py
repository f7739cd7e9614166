"""`python -m benchmarks [NAME...] [--repeats N]` prints a Markdown row for each figure."""

import os
import platform
import tempfile
from collections.abc import Iterator, Sequence
from importlib import import_module
from pathlib import Path
from statistics import median
from typing import Annotated

import typer

from benchmarks.harness import Benchmark, Side
from benchmarks.side import Figures

NAMES = ("starting", "seeds", "faults", "steps", "grading", "serving", "building", "scaling")
_UNITS = {"seconds": " s", "megabytes": " MB", "milliseconds": " ms", "rate": "/s"}


def main(
    names: Annotated[list[str] | None, typer.Argument(help=", ".join(NAMES))] = None,
    repeats: Annotated[int, typer.Option(min=1)] = 3,
) -> None:
    if unknown := set(names or ()) - set(NAMES):
        raise typer.BadParameter(f"{min(unknown)} is not one of {', '.join(NAMES)}")
    print(f"{os.cpu_count()} cores, Python {platform.python_version()}, {repeats} repeats\n")
    print("| work | ours | beside | theirs | ratio (spread) | target |\n" + "| --- " * 6 + "|")
    for name in names or NAMES:
        benchmark: Benchmark = import_module(f"benchmarks.{name}").BENCHMARK
        with tempfile.TemporaryDirectory(prefix="scrubgym-bench-") as folder:
            for row in _rows(benchmark, benchmark.run(Path(folder), repeats)):
                print(f"| {' | '.join(row)} |", flush=True)


def _rows(benchmark: Benchmark, runs: Sequence[dict[Side, Figures]]) -> Iterator[list[str]]:
    def middle(side: Side, figure: str) -> str:
        return _short(median(run[side][figure] for run in runs)) + _UNITS.get(figure, "")

    for each in benchmark.comparisons:
        ratios = [each.ratio(run[each.ours], run[each.peer]) for run in runs]
        spread = f"{_short(median(ratios))}× ({_short(min(ratios))}–{_short(max(ratios))})"
        goal = f"{each.target:g}× as fast" if each.goal == "as fast" and each.target else ""
        goal = goal or (f"{each.goal} {each.target:g}×" if each.target else "")
        verdict = goal if each.is_met(median(ratios)) else f"**missed:** {goal}"
        ours, theirs = (middle(side, each.figure) for side in (each.ours, each.peer))
        yield [each.work, ours, each.beside, theirs, spread, verdict]
    for reading in benchmark.readings:
        yield [reading.what, middle(reading.side, reading.figure), "", "", "", ""]


def _short(number: float) -> str:
    return f"{number:,.0f}" if number >= 100 else f"{number:.3g}"


if __name__ == "__main__":
    typer.run(main)
