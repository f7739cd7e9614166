"""evaluation → leaderboard."""

import dagster as dg

from scrubgym.assets import metadata
from scrubgym.assets.evaluating import evaluation
from scrubgym.assets.resources import Catalog, releases
from scrubgym.corpus.corpus import Corpus
from scrubgym.corpus.folders import write_whole
from scrubgym.report.html import render
from scrubgym.report.leaderboard import Leaderboard


@dg.asset(partitions_def=releases, deps=[evaluation], group_name="results", kinds={"python"})
def leaderboard(
    context: dg.AssetExecutionContext, scrubgym_catalog: Catalog
) -> dg.MaterializeResult[None]:
    """Every agent that was graded on a release, ranked, with the HTML report."""
    catalog, release = scrubgym_catalog, context.partition_key
    manifest = Corpus.open(catalog.corpus(release)).manifest
    board = Leaderboard.of(manifest, catalog.evaluations(release))
    write_whole(catalog.leaderboard(release), board.model_dump_json(indent=2).encode())
    write_whole(catalog.report(release), render(board).encode())
    return dg.MaterializeResult(
        metadata={
            **metadata.of_leaderboard(board),
            "report": dg.MetadataValue.path(catalog.report(release)),
        }
    )
