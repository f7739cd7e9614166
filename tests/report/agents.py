"""Agents for the report's tests, on the stored corpus, which has seven tasks of three families."""

from scrubgym.core.results import Evaluation, Result
from scrubgym.corpus.corpus import Corpus
from scrubgym.corpus.outputs import Outputs
from scrubgym.report.leaderboard import Leaderboard
from scrubgym.report.scorecard import Scorecard
from tests.manual import ROOT

STORED = ROOT / "tests" / "data" / "format-1"
CORPUS = Corpus.open(STORED / "corpus")
MARKUP = "<img id=planted onerror=alert(1)>"
AGENT = "<i id=planted>model"


def result(id, score, **more):
    """A score of None is an errored episode."""
    about = {"env": "tabular", "task": "table_easy", "difficulty": "easy", "split": "train"}
    status = "errored" if score is None else "graded"
    return Result(**{**about, "status": status, "passed": score == 1, **more}, id=id, score=score)


def card(agent, results, self_reported=False, **more):
    """`results` may be a dict of scores by task id."""
    if isinstance(results, dict):
        results = [result(*pair) for pair in results.items()]
    graded = Evaluation(agent=agent, corpus="", self_reported=self_reported, tasks=results, **more)
    return Scorecard.of(graded, Outputs(STORED / "outputs", None))


def board_of(*cards, uncertified=()):
    manifest = CORPUS.manifest
    tasks = [t.model_copy(update={"certified": t.name not in uncertified}) for t in manifest.tasks]
    return Leaderboard.of(manifest.model_copy(update={"tasks": tasks}), cards)
