"""Grading outputs, and the demo that ends in a report."""

from pathlib import Path
from typing import TYPE_CHECKING

from scrubgym.api.arguments import PathLike, launcher_for
from scrubgym.api.corpora import build
from scrubgym.api.running import run
from scrubgym.errors import ScrubgymError

if TYPE_CHECKING:
    from scrubgym.model.results import Evaluation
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
    """Grade a folder of outputs. `report` gets an HTML page of all agents graded on this corpus."""
    from scrubgym.corpus.corpus import Corpus
    from scrubgym.corpus.folders import write_whole
    from scrubgym.corpus.outputs import Outputs

    Corpus.open(corpus).require_private("grading")
    handed_in = Outputs.open(outputs)
    launcher = launcher_for(corpus, workers, cluster)
    evaluation = launcher.grade(handed_in.agent, handed_in.path)
    if report is not None:
        write_whole(Path(report), launcher.report()[1])
    return evaluation


def demo(out: PathLike = "scrubgym-demo") -> "Leaderboard":
    """Build a small corpus, run and grade the baselines, and write `report.html`, all in `out`."""
    from scrubgym.corpus.folders import write_whole

    folder = Path(out)
    corpus, report = folder / "corpus", folder / "report.html"
    if report.exists() and not corpus.exists():
        raise ScrubgymError(
            f"{report} is not from a demo, so it is left alone. Give another --out."
        )
    build("starter", corpus, count=_DEMO_COUNT)
    for agent in DEMO_AGENTS:
        grade(corpus, run(corpus, agent, folder / "outputs" / agent))
    board, page = launcher_for(corpus, None).report()
    write_whole(report, page)
    return board
