"""clean_seeds → corrupted_data → task_bundles. Each reads the shards that the last one wrote."""

import dagster as dg
from pydantic import Field

from scrubgym.assets import metadata
from scrubgym.assets.resources import Catalog, WorkerResource, releases
from scrubgym.pipeline import building
from scrubgym.pipeline.plan import Build


class BuildConfig(dg.Config):
    recipe: str | None = Field(None, description="A path or a built-in name; else the project's.")
    count: int | None = Field(None, description="Tasks for each entry of the recipe's `tasks`.")
    seed: str | None = Field(None, description="A whole number. It makes the corpus guessable.")


@dg.asset(partitions_def=releases, group_name="corpus", kinds={"python"})
def clean_seeds(
    context: dg.AssetExecutionContext,
    config: BuildConfig,
    scrubgym_catalog: Catalog,
    scrubgym_pool: WorkerResource,
    scrubgym_claim: dg.ResourceParam[None],
) -> dg.MaterializeResult[None]:
    """Clean data for each task, drawn from the recipe's rules or sampled from a user's file."""
    catalog, release = scrubgym_catalog, context.partition_key
    build = Build.start(
        config.recipe or catalog.recipe,
        catalog.corpus(release),
        None if config.seed is None else int(config.seed),
        config.count if config.recipe or config.count is not None else catalog.count,
        catalog.new_release(release),
    )
    shards = building.draw_seeds(build, scrubgym_pool.get())
    return dg.MaterializeResult(
        metadata={
            "recipe": build.recipe.name,
            "seeds": sum(job.tasks for job in build.jobs),
            "shards": len(shards),
            "folder": dg.MetadataValue.path(shards[0].parent),
        }
    )


@dg.asset(partitions_def=releases, deps=[clean_seeds], group_name="corpus", kinds={"python"})
def corrupted_data(
    context: dg.AssetExecutionContext,
    scrubgym_catalog: Catalog,
    scrubgym_pool: WorkerResource,
    scrubgym_claim: dg.ResourceParam[None],
) -> dg.MaterializeResult[None]:
    """Each seed with faults injected, redrawn until the reference solver scores 1.0.

    It is not yet published.
    """
    build = Build.open(scrubgym_catalog.corpus(context.partition_key))
    staged = building.corrupt_seeds(build, scrubgym_pool.get())
    return dg.MaterializeResult(metadata=metadata.of_damage(staged))


@dg.asset(partitions_def=releases, deps=[corrupted_data], group_name="corpus", kinds={"parquet"})
def task_bundles(
    context: dg.AssetExecutionContext,
    scrubgym_catalog: Catalog,
    scrubgym_claim: dg.ResourceParam[None],
) -> dg.MaterializeResult[None]:
    """The corpus: a manifest, and the public and private half of every task."""
    corpus = building.publish_corpus(Build.open(scrubgym_catalog.corpus(context.partition_key)))
    version = dg.DataVersion(corpus.manifest.fingerprint)
    return dg.MaterializeResult(metadata=metadata.of_corpus(corpus), data_version=version)
