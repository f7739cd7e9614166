"""Grading outputs, ranking the agents, and the demo that ends in a report."""

import os
from pathlib import Path
from typing import TYPE_CHECKING

from scrubgym.api.arguments import PathLike, launcher_for
from scrubgym.api.corpora import build
from scrubgym.api.running import run
from scrubgym.errors import ScrubgymError

if TYPE_CHECKING:
    from scrubgym.core.results import Evaluation, Result
    from scrubgym.report.leaderboard import Leaderboard

DEMO_AGENTS = ("reference", "heuristic", "unchanged")
_DEMO_COUNT = 10


def grade(
    corpus: PathLike,
    outputs: PathLike,
    *,
    report: PathLike | None = None,
    workers: int | None = None,
    cluster: str | None = None,
) -> "Evaluation":
    """Grade a folder of outputs against a corpus's hidden answers, and return each task's result.

    The corpus must have its private half. If `report` is given, an HTML page of all agents graded
    on this corpus is written there. `workers` and `cluster` work as in `build`.
    """
    from scrubgym.corpus.corpus import Corpus
    from scrubgym.corpus.outputs import Outputs

    Corpus.open(corpus).require_private("grading")
    handed_in = Outputs.open(outputs)
    _check_file(report, "the report", ".html", ".htm")
    evaluation = launcher_for(corpus, workers, cluster).grade(handed_in.agent, handed_in.path)
    if report is not None:
        leaderboard(corpus, report=report)
    return evaluation


def score(corpus: PathLike, task_id: str, output: bytes | PathLike | None) -> "Result":
    """Grade one output, and return the result that `grade` would give for that task.

    `output` is the file's bytes, its path, or None if there is no output. A missing or unreadable
    one scores 0. This starts no Dagster run, stores nothing, and keeps the corpus open, so later
    calls take milliseconds.
    """
    from scrubgym.pipeline.scoring import score_output

    # A reward function that passed a model's text by mistake would otherwise always pay 0.
    if isinstance(output, str) and not os.path.lexists(output):
        raise ScrubgymError(f"There is no file {output[:80]!r}. Give a file's contents as bytes.")
    if isinstance(output, bytes | bytearray | memoryview):
        return score_output(Path(corpus), task_id, bytes(output))
    if not isinstance(output, str | Path | None):
        raise ScrubgymError(f"An output is bytes or a path, not a {type(output).__name__}.")
    return score_output(Path(corpus), task_id, None if output is None else Path(output))


def leaderboard(
    corpus: PathLike,
    *,
    report: PathLike | None = None,
    answers: bool = True,
    csv: PathLike | None = None,
    data_docs: PathLike | None = None,
) -> "Leaderboard":
    """Rank every agent that has been graded on a corpus, and return the leaderboard.

    `report` and `csv` are files to write, and `data_docs` is a folder for Great Expectations' Data
    Docs. The return value and `csv` are safe to publish. `data_docs` shows hidden answers, and so
    does the HTML `report` unless `answers` is false.
    """
    from scrubgym.corpus.corpus import Corpus
    from scrubgym.corpus.folders import write_whole
    from scrubgym.report.html import render
    from scrubgym.report.spreadsheet import to_csv

    Corpus.open(corpus)
    _check_file(report, "the report", ".html", ".htm")
    _check_file(csv, "the CSV", ".csv")
    if data_docs is not None and not answers:
        raise ScrubgymError("Data Docs always show answers. Ask for them or for no answers.")
    folder = None if data_docs is None else Path(data_docs).resolve()
    board, page = launcher_for(corpus, None).report(folder)
    if report is not None:
        write_whole(Path(report), page if answers else render(board))
    if csv is not None:
        write_whole(Path(csv), to_csv(board))
    return board


def demo(out: PathLike = "scrubgym-demo") -> "Leaderboard":
    """Build a small corpus, run and grade the baselines, and return the leaderboard.

    The corpus, the outputs and `report.html` are all written into the folder `out`.
    """
    folder = Path(out)
    corpus, report = folder / "corpus", folder / "report.html"
    if report.exists() and not corpus.exists():
        raise ScrubgymError(
            f"{report} is not from a demo, so it is left alone. Give another --out."
        )
    build("demo", corpus, count=_DEMO_COUNT)
    for agent in DEMO_AGENTS:  # Each step is too short to repay starting processes for it.
        grade(corpus, run(corpus, agent, folder / "outputs" / agent, workers=1), workers=1)
    return leaderboard(corpus, report=report)


def _check_file(path: PathLike | None, what: str, *suffixes: str) -> None:
    """Check an output path before the slow work.

    The suffix check also keeps a report, which shows answers, from being saved under the name of a
    file that is safe to publish.
    """
    if path is not None and (Path(path).is_dir() or Path(path).suffix.lower() not in suffixes):
        raise ScrubgymError(f"{path} cannot be {what}. Name a file that ends in {suffixes[0]}.")
