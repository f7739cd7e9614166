"""The commands `grade`, `score`, `leaderboard`, `demo`."""

import json
import sys
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

import scrubgym
from scrubgym.cli import printing, scores
from scrubgym.cli.options import AsJson, Cluster, CorpusPath, WorkerCount

Report = Annotated[
    Path | None,
    Option(metavar="FILE", help="Write an HTML report on every agent graded on this corpus."),
]


def grade(
    corpus: CorpusPath,
    outputs: Annotated[Path, Argument(metavar="OUTPUTS", help="A folder of <task id> files.")],
    as_json: AsJson = False,
    report: Report = None,
    workers: WorkerCount = None,
    cluster: Cluster = None,
) -> None:
    """Grade a folder of outputs against the hidden answers."""
    evaluation = scrubgym.grade(corpus, outputs, report=report, workers=workers, cluster=cluster)
    if as_json:
        print(json.dumps(evaluation.model_dump(mode="json")))
    else:
        printing.evaluation(evaluation)
    _tell_of(report, private=True)


def score(
    corpus: CorpusPath,
    task_id: Annotated[str, Argument(metavar="TASK_ID", help="The id of one of its tasks.")],
    file: Annotated[Path, Argument(metavar="FILE", exists=True, help="The output to score.")],
    as_json: AsJson = False,
) -> None:
    """Score one output against its task's hidden answer."""
    result = scrubgym.score(corpus, task_id, file)
    if as_json:
        print(json.dumps(result.model_dump(mode="json")))
    else:
        printing.result(result)


def leaderboard(
    corpus: CorpusPath,
    as_json: AsJson = False,
    report: Report = None,
    no_answers: Annotated[
        bool, Option("--no-answers", help="Leave the worst tasks out, so the report can be public.")
    ] = False,
    csv: Annotated[Path | None, Option(metavar="FILE", help="Write the figures as CSV.")] = None,
    data_docs: Annotated[
        Path | None,
        Option(metavar="DIR", help="Write Great Expectations' Data Docs for the worst tasks."),
    ] = None,
) -> None:
    """Rank and compare the agents that have been graded on a corpus."""
    board = scrubgym.leaderboard(
        corpus, report=report, answers=not no_answers, csv=csv, data_docs=data_docs
    )
    if as_json:
        print(json.dumps(board.model_dump(mode="json")))
    else:
        scores.leaderboard(board)
    _tell_of(report, private=not no_answers)
    _tell_of(csv, private=False)
    _tell_of(data_docs and data_docs / "index.html", private=True)


def demo(
    out: Annotated[Path, Option(help="The folder for the corpus, outputs and report.")] = Path(
        "scrubgym-demo"
    ),
) -> None:
    """Build a small corpus, run and grade the baselines, and write a report."""
    scores.by_task(scrubgym.demo(out))
    print(f"Report: {out / 'report.html'}")


def _tell_of(path: Path | None, private: bool) -> None:
    if path:
        print(
            f"Wrote {path}." + " It shows answers, so keep it private." * private, file=sys.stderr
        )
