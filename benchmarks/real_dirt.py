"""Repair F1 on real errors, as docs/real-dirt.md reports it.

python benchmarks/real_dirt.py FOLDER...    each with a dirty.csv and a clean.csv
"""

import csv
import logging
import sys
import tempfile
from pathlib import Path

import scrubgym

AGENTS = ("heuristic", "reference")


def as_output(cleaned: Path, dropped: set[int], unpacked: Path, out: Path) -> None:
    """Give the cleaned copy the task's header and row ids, so that the same grader can score it."""
    with (unpacked / "input.csv").open(newline="", encoding="utf-8") as file:
        header, *given = csv.reader(file)
    with cleaned.open(newline="", encoding="utf-8") as file:
        _, *rows = csv.reader(file)
    ids = [row[0] for line, row in enumerate(given, 2) if line not in dropped]
    out.mkdir()
    with (out / f"{unpacked.name}.csv").open("w", newline="", encoding="utf-8") as file:
        csv.writer(file).writerows([header, *([n, *row] for n, row in zip(ids, rows, strict=True))])


def measure(folder: Path, work: Path) -> None:
    dirty, corpus = folder / "dirty.csv", work / "corpus"
    recipe = scrubgym.draft([dirty, folder / "clean.csv"], work / "r.yaml", pair=True, whole=True)
    scrubgym.build(recipe, corpus, seed=1)
    (task,) = scrubgym.unpack(corpus, work / "tasks").iterdir()
    for agent in AGENTS:
        scrubgym.run(corpus, agent, work / f"{agent} on the task")
        log = scrubgym.clean(dirty, agent, work / f"{agent}.csv")
        dropped = {row.line for row in log.dropped}
        as_output(work / f"{agent}.csv", dropped, task, work / f"{agent} in clean")
        for name in (f"{agent} on the task", f"{agent} in clean"):
            (result,) = scrubgym.grade(corpus, work / name).tasks
            print(
                f"{folder.name:10} {name:22} wrong {result.wrong_before}  precision "
                f"{result.precision:.3f}  recall {result.recall:.3f}  F1 {result.f1:.3f}"
            )


if __name__ == "__main__":
    logging.getLogger("scrubgym").setLevel(logging.ERROR)
    for argument in sys.argv[1:]:
        with tempfile.TemporaryDirectory() as scratch:
            measure(Path(argument), Path(scratch))
