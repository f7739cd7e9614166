"""The asset `leaderboard`."""

import gc
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path

import dagster as dg
from pydantic import Field

from scrubgym.assets import metadata
from scrubgym.assets.evaluating import evaluation
from scrubgym.assets.resources import PARTIAL, Catalog, releases
from scrubgym.corpus.corpus import Corpus
from scrubgym.corpus.folders import write_whole
from scrubgym.corpus.outputs import Outputs
from scrubgym.errors import ScrubgymError
from scrubgym.pipeline.submissions import History
from scrubgym.report.data_docs import write_data_docs
from scrubgym.report.html import render
from scrubgym.report.leaderboard import Leaderboard
from scrubgym.report.scorecard import Scorecard
from scrubgym.report.spreadsheet import to_csv
from scrubgym.report.worst import worst_tasks


class Reporting(dg.Config):
    data_docs: str | None = Field(None, description="A folder for Great Expectations' Data Docs.")


@dg.asset(partitions_def=releases, deps=[evaluation], group_name="results", kinds={"python"})
def leaderboard(
    context: dg.AssetExecutionContext, config: Reporting, scrubgym_catalog: Catalog
) -> dg.MaterializeResult[None]:
    """Every agent that was graded on a release, ranked: as JSON, as CSV and in the HTML report."""
    catalog, release = scrubgym_catalog, context.partition_key
    corpus = Corpus.open(catalog.corpus(release))
    corpus.require_private("the leaderboard")
    with _without_cycle_collection():
        cards = _scorecards(catalog, release, corpus)
    if not cards:
        raise ScrubgymError(
            f"Nothing has been graded on {corpus.path} as it is now. `scrubgym grade` comes first."
        )
    board, failures = Leaderboard.of(corpus.manifest, cards), worst_tasks(corpus, cards)
    files = {
        catalog.report(release): render(board, failures),
        catalog.leaderboard(release).with_suffix(".csv"): to_csv(board),
        catalog.leaderboard(release): board.model_dump_json(indent=2).encode(),
    }
    for path, data in files.items():
        write_whole(path, data)
    if config.data_docs:
        write_data_docs(board.name, failures, Path(config.data_docs).resolve())
    paths = {path.name: dg.MetadataValue.path(path) for path in files}
    return dg.MaterializeResult(metadata={**metadata.of_leaderboard(board), **paths})


def _scorecards(catalog: Catalog, release: str, corpus: Corpus) -> list[Scorecard]:
    """Return a scorecard for each agent. A partial run counts only if it has no whole one.

    Evaluations of an earlier corpus in the same folder are skipped.
    """
    cards, whole = {}, set()
    for agent, graded in catalog.evaluations(release):
        name = agent.removeprefix(PARTIAL)
        if graded.corpus == corpus.manifest.fingerprint and name not in whole:
            outputs = Outputs(catalog.outputs(release, agent), None, graded.self_reported)
            versions = History.read(catalog.history(release, agent)).versions
            cards[name] = replace(Scorecard.of(graded, outputs), version=len(versions) or 1)
            if graded.selection is None:
                whole.add(name)
        del graded  # Free it before reading the next, since each can take hundreds of megabytes.
    return list(cards.values())


@contextmanager
def _without_cycle_collection() -> Iterator[None]:
    """Pause the garbage collector.

    Results are millions of objects with no cycles, and scanning them would triple the time to read
    them.
    """
    was_on = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_on:
            gc.enable()
