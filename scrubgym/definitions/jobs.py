"""The Dagster jobs. Assets partitioned by release, and by release and agent, need separate jobs."""

from collections.abc import Sequence
from typing import Any

import dagster as dg

from scrubgym.assets import building, checks
from scrubgym.assets.evaluating import agent_outputs, evaluation
from scrubgym.assets.reporting import leaderboard
from scrubgym.assets.resources import Catalog, Claim, CommandCatalog, WorkerResource
from scrubgym.definitions import automation
from scrubgym.pipeline.project import Project
from scrubgym.recipes.recipe import load_recipe

Definitions = dg.Definitions

_CORPUS = (building.clean_seeds, building.corrupted_data, building.task_bundles)


class Refusal(dg.Config):
    problem: str


@dg.op
def scrubgym_refuse(config: Refusal) -> None:
    raise dg.Failure(config.problem, allow_retries=False)


@dg.job(executor_def=dg.in_process_executor)
def scrubgym_bad_submission() -> None:
    """Fails with the reason why a folder in the inbox cannot be graded."""
    scrubgym_refuse()


def catalog_of(project: Project, kind: type[Catalog] = Catalog) -> Catalog:
    settings = project.settings
    return kind(
        root=str(project.releases),
        recipe=project.recipe,
        count=settings.count,
        anchors=settings.anchors,
    )


def definitions(
    project: Project, pool: WorkerResource | None = None, recipe: str | None = None
) -> Definitions:
    """Build a project's definitions.

    With `pool`, they serve a single command: they have no schedule or sensors, and use `recipe`
    instead of the project's, and their build may replace a corpus that is not a release.
    """
    catalog, settings = catalog_of(project, CommandCatalog if pool else Catalog), project.settings
    maintained = project.own and pool is None
    recipe = project.recipe if maintained else recipe
    jobs = [
        _job("build", _CORPUS, "Make a corpus from a recipe, or verify one that is finished."),
        _job("run", [agent_outputs], "Run an agent on a release."),
        _job("grade", [evaluation], "Grade an agent's outputs."),
        _job("baseline", [agent_outputs, evaluation], "Run an agent, and grade it."),
        _job("report", [leaderboard], "Rank the agents."),
    ]
    sensors = [] if pool else [automation.dead_run_sensor()]
    if maintained:
        jobs.append(scrubgym_bad_submission)
        sensors += automation.sensors(project, catalog, {job.name: job for job in jobs})
    return Definitions(
        assets=[
            *(_versioned(recipe) if recipe else _CORPUS),
            *(agent_outputs, evaluation, leaderboard),
        ],
        asset_checks=dg.load_asset_checks_from_modules([checks]),
        jobs=jobs,
        schedules=automation.schedules(project, catalog) if maintained else None,
        sensors=sensors,
        resources={
            "scrubgym_assignment": dg.ResourceDefinition.none_resource(),
            "scrubgym_catalog": catalog,
            "scrubgym_claim": Claim(catalog=catalog),
            "scrubgym_pool": pool
            or WorkerResource(workers=settings.workers, cluster=settings.cluster),
        },
    )


def _job(name: str, assets: Sequence[dg.AssetsDefinition], description: str) -> Any:
    # A step in its own process costs seconds, so shards fan out inside each step instead.
    return dg.define_asset_job(
        f"scrubgym_{name}",
        list(assets),
        description=description,
        executor_def=dg.in_process_executor,
    )


def _versioned(recipe: str) -> list[dg.AssetsDefinition]:
    """Use the recipe's fingerprint as the code version, so a changed recipe marks the
    assets stale.
    """
    version = building.code_version(load_recipe(recipe).fingerprint)
    return [
        asset.map_asset_specs(lambda spec: spec.replace_attributes(code_version=version))
        for asset in _CORPUS
    ]
