"""One function for each command. Each imports what it needs, so none pays for another's."""

import logging
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from scrubgym.errors import ScrubgymError, suggest

if TYPE_CHECKING:
    from scrubgym.corpus.manifest import Manifest
    from scrubgym.definitions.jobs import Definitions
    from scrubgym.definitions.launching import Launcher
    from scrubgym.model.results import Evaluation
    from scrubgym.pipeline.auditing import Audit
    from scrubgym.pipeline.workers import Workers
    from scrubgym.report.leaderboard import Leaderboard

PathLike = str | Path

DEMO_AGENTS = ("reference", "heuristic", "unchanged")
_DEMO_COUNT = 10

_log = logging.getLogger("scrubgym")


def draft(files: PathLike | Sequence[PathLike], out: PathLike, *, force: bool = False) -> Path:
    """Write a recipe whose seeds are a CSV file's rows, or the examples that follow a JSON Schema.

    Returns the recipe's path.
    """
    from scrubgym.corpus.folders import write_whole
    from scrubgym.seeds.drafting import draft_table

    paths = [Path(files)] if isinstance(files, str | Path) else list(map(Path, files))
    recipe = Path(out)
    is_json = bool(paths) and paths[0].suffix.lower() == ".json"
    if len(paths) != 1 and not is_json:
        raise ScrubgymError(
            f"draft takes one CSV file, or a schema.json and examples, and was given {len(paths)}."
        )
    if any(path.resolve() == recipe.resolve() for path in paths):
        raise ScrubgymError(f"{out} is the file to read. Give another path for --out.")
    if is_json:
        from scrubgym.seeds.json_repair.drafting import draft_json

        drafted = draft_json(paths, recipe)
    else:
        drafted = draft_table(paths[0], recipe)
    if recipe.exists() and not force and recipe.read_bytes() != drafted.text.encode():
        raise ScrubgymError(f"{out} exists, and may hold your edits. --force replaces it.")
    write_whole(recipe, drafted.text.encode())
    for doubt in drafted.doubts:
        _log.warning(doubt)
    _load_and_warn(recipe)
    return recipe


def build(
    recipe: PathLike,
    out: PathLike,
    *,
    seed: int | None = None,
    count: int | None = None,
    workers: int | None = None,
    cluster: str | None = None,
) -> "Manifest":
    """Make a corpus of certified tasks from a recipe file, or a built-in recipe's name.

    `count` is the number of tasks for each entry of the recipe. With no `seed`, the random seed is
    128 fresh bits; with one, the corpus can be made again, by anyone who guesses it.
    """
    from scrubgym.corpus.corpus import Corpus

    _load_and_warn(recipe)
    _launcher(out, workers, cluster).build(str(recipe), seed, count)
    return Corpus.open(out).manifest


def run(corpus: PathLike, agent: str, out: PathLike, *, workers: int | None = None) -> Path:
    """Run a built-in agent on a corpus's public half. Returns the folder of outputs."""
    from scrubgym.corpus.corpus import Corpus
    from scrubgym.pipeline.running import check_agent

    check_agent(Corpus.open(corpus), agent)
    _launcher(corpus, workers).run(agent, Path(out).resolve())
    return Path(out)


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
    launcher = _launcher(corpus, workers, cluster)
    evaluation = launcher.grade(handed_in.agent, handed_in.path)
    if report is not None:
        write_whole(Path(report), launcher.report()[1])
    return evaluation


def audit(corpus: PathLike, *, workers: int | None = None) -> "Audit":
    """Play every built-in agent on every task. `problems` lists any promise that does not hold."""
    from scrubgym.corpus.corpus import Corpus
    from scrubgym.pipeline.auditing import audit_corpus

    return audit_corpus(Corpus.open(corpus), _workers(workers))


def unpack(corpus: PathLike, out: PathLike, *, answers: bool = False) -> Path:
    """Write a folder for each task into `out`, which must be new or empty."""
    from scrubgym.corpus.corpus import Corpus
    from scrubgym.corpus.unpacking import unpack_corpus

    unpack_corpus(Corpus.open(corpus), Path(out).resolve(), answers=answers)
    return Path(out)


def verify(
    corpus: PathLike,
    *,
    rebuild: bool = False,
    recipe: PathLike | None = None,
    workers: int | None = None,
) -> int:
    """Check each file against the manifest, and return how many were checked.

    `rebuild` also makes the corpus again from its secret, and compares. It uses the copy of the
    recipe in the private half; a recipe that names other files must be given as `recipe`.
    """
    from scrubgym.corpus.corpus import Corpus

    checked = (opened := Corpus.open(corpus)).verify()
    if rebuild or recipe:
        from scrubgym.pipeline.rebuilding import rebuild_and_compare

        rebuild_and_compare(opened, None if recipe is None else str(recipe), _workers(workers))
    return checked


def export(corpus: PathLike, *, to: str, out: PathLike) -> Path:
    """Write a corpus in another form, into a new or empty folder. `public` is the public half."""
    from scrubgym.corpus.corpus import Corpus
    from scrubgym.corpus.exporting import EXPORTS

    if to not in EXPORTS:
        raise ScrubgymError(f"There is no export to {to!r}. {suggest(to, EXPORTS)}")
    EXPORTS[to](Corpus.open(corpus), Path(out).resolve())
    return Path(out)


def init(folder: PathLike) -> Path:
    """Write a benchmark project: a recipe, its settings, and a Dagster workspace and instance."""
    from scrubgym.pipeline.project import init_project

    init_project(Path(folder))
    return Path(folder)


def ui(project: PathLike | None = None, *, host: str = "127.0.0.1", port: int = 3000) -> None:
    """Run Dagster's webserver and daemon on a project, or the current one, until stopped."""
    from scrubgym.definitions.instance import serve_ui
    from scrubgym.pipeline.project import Project

    serve_ui(Project.current() if project is None else Project.open(project), host, port)


def dagster_definitions(project: PathLike) -> "Definitions":
    """A project's assets, checks, jobs, schedule and sensors, for `Definitions.merge`."""
    from scrubgym.definitions.jobs import definitions
    from scrubgym.pipeline.project import Project

    return definitions(Project.open(project))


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
    board, page = _launcher(corpus, None).report()
    write_whole(report, page)
    return board


def _launcher(corpus: PathLike, workers: int | None, cluster: str | None = None) -> "Launcher":
    pool = _workers(workers, cluster)
    from scrubgym.definitions.launching import Launcher

    return Launcher(Path(corpus).resolve(), pool)


def _workers(count: int | None, cluster: str | None = None) -> "Workers":
    from scrubgym.pipeline.workers import Workers

    if count is not None and count < 1:
        raise ScrubgymError(f"There must be at least 1 worker, not {count}.")
    if count and cluster:
        raise ScrubgymError("A cluster has its own workers. Give a number of them or a cluster.")
    return Workers(count, cluster)


def _load_and_warn(recipe: PathLike) -> None:
    """Find a recipe's mistakes before any slow work, and say which source rows it leaves out."""
    from scrubgym.recipes.recipe import load_recipe
    from scrubgym.seeds.sources import source_rows

    for file in {id(entry.file): entry.file for entry in load_recipe(recipe).entries}.values():
        for name in (name for name, table in file.tables.items() if table.source):
            for note in source_rows(file, name).notes():
                _log.warning(note)
