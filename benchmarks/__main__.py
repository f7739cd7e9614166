"""`python -m benchmarks [NAME...] [--repeats N] [--quick]` prints a Markdown table of figures."""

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
from benchmarks.side import QUICK, Figures, sized

NAMES = (
    *("starting", "seeds", "faults", "steps", "ahead", "coding", "warehouse"),
    *("grading", "serving", "building", "scaling", "release"),
)
_UNITS = {
    "seconds": " s",
    "megabytes": " MB",
    "milliseconds": " ms",
    "rate": "/s",
    "cpu_rate": "/s",
}


def main(
    names: Annotated[list[str] | None, typer.Argument(help=", ".join(NAMES))] = None,
    repeats: Annotated[int | None, typer.Option(min=1, help="3, or 1 with --quick")] = None,
    quick: Annotated[bool, typer.Option(help="Use smaller sizes.")] = False,
) -> None:
    if unknown := set(names or ()) - set(NAMES):
        raise typer.BadParameter(f"{min(unknown)} is not one of {', '.join(NAMES)}")
    os.environ[QUICK] = "1" if quick else ""
    repeats = repeats or (1 if quick else 3)
    form = f"{repeats} repeats" + (", quick sizes" if quick else "")
    print(f"{os.cpu_count()} cores, Python {platform.python_version()}, {form}\n")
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
        # A target holds only at the full size.
        yield [each.work, ours, each.beside, theirs, spread, sized(verdict, quick="")]
    for reading in benchmark.readings:
        yield [reading.what, middle(reading.side, reading.figure), "", "", "", ""]


def _short(number: float) -> str:
    return f"{number:,.0f}" if number >= 100 else f"{number:.3g}"


if __name__ == "__main__":
    typer.run(main)
