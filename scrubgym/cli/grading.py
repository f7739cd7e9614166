"""The commands `grade`, `demo`."""

import json
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

import scrubgym
from scrubgym.cli import printing
from scrubgym.cli.options import AsJson, Cluster, CorpusPath, WorkerCount


def grade(
    corpus: CorpusPath,
    outputs: Annotated[Path, Argument(metavar="OUTPUTS", help="A folder of <task id> files.")],
    as_json: AsJson = False,
    report: Annotated[Path | None, Option(help="Write an HTML report here too.")] = None,
    workers: WorkerCount = None,
    cluster: Cluster = None,
) -> None:
    """Grade a folder of outputs against the hidden answers."""
    evaluation = scrubgym.grade(corpus, outputs, report=report, workers=workers, cluster=cluster)
    if as_json:
        print(json.dumps(evaluation.model_dump(mode="json")))
    else:
        printing.evaluation(evaluation)


def demo(
    out: Annotated[Path, Option(help="The folder for the corpus, outputs and report.")] = Path(
        "scrubgym-demo"
    ),
) -> None:
    """Build a small corpus, run and grade the baselines, and write a report."""
    printing.leaderboard(scrubgym.demo(out))
    print(f"Report: {out / 'report.html'}")
