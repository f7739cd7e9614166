"""The assets as jobs. Those by release and those by release and agent cannot share one."""

from pathlib import Path

import dagster as dg

from scrubgym.assets import building, checks, evaluating
from scrubgym.assets.resources import Catalog, Pool


def catalog_in(home: Path) -> Catalog:
    return Catalog(root=str(home / "releases"))


def definitions(home: Path, workers: int | None = None) -> dg.Definitions:
    corpus = [building.clean_seeds, building.corrupted_data, building.task_bundles]
    results = [evaluating.agent_outputs, evaluating.evaluation, evaluating.leaderboard]
    return dg.Definitions(
        assets=[*corpus, *results],
        asset_checks=dg.load_asset_checks_from_modules([checks]),
        jobs=[
            dg.define_asset_job("build", corpus, description="Make a corpus from a recipe."),
            dg.define_asset_job("run", [evaluating.agent_outputs], description="Run an agent."),
            dg.define_asset_job("grade", [evaluating.evaluation], description="Grade outputs."),
            dg.define_asset_job("report", [evaluating.leaderboard], description="Rank agents."),
        ],
        resources={"catalog": catalog_in(home), "pool": Pool(workers=workers)},
        # A step in its own process costs seconds, so shards fan out inside each step instead.
        executor=dg.in_process_executor,
    )
