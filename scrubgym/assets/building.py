"""clean_seeds → corrupted_data → task_bundles. Each reads the shards that the last one wrote."""

from typing import Any

import dagster as dg
from pydantic import Field

from scrubgym.assets.resources import Catalog, Pool, releases
from scrubgym.corpus.corpus import Corpus
from scrubgym.pipeline import building
from scrubgym.pipeline.plan import Build


class BuildConfig(dg.Config):
    recipe: str = Field("starter", description="A recipe's path, or a built-in recipe's name.")
    seed: str | None = Field(None, description="A whole number. It makes the corpus guessable.")
    count: int | None = Field(None, description="Tasks for each entry of the recipe's `tasks`.")


@dg.asset(partitions_def=releases, group_name="corpus", kinds={"python"})
def clean_seeds(
    context: dg.AssetExecutionContext, config: BuildConfig, catalog: Catalog, pool: Pool
) -> dg.MaterializeResult[None]:
    """Clean data for each task, drawn from the recipe's rules or sampled from a user's file."""
    seed = None if config.seed is None else int(config.seed)
    build = Build.start(config.recipe, catalog.corpus(context.partition_key), seed, config.count)
    shards = building.draw_seeds(build, pool.get())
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
    context: dg.AssetExecutionContext, catalog: Catalog, pool: Pool
) -> dg.MaterializeResult[None]:
    """Each seed damaged, and redrawn until the reference solver scores 1.0. Not yet published."""
    staged = building.corrupt_seeds(Build.open(catalog.corpus(context.partition_key)), pool.get())
    corruptions = staged.manifest.model_dump()["corruptions"]
    return dg.MaterializeResult(metadata={**_about(staged), "corruptions": corruptions})


@dg.asset(partitions_def=releases, deps=[corrupted_data], group_name="corpus", kinds={"parquet"})
def task_bundles(context: dg.AssetExecutionContext, catalog: Catalog) -> dg.MaterializeResult[None]:
    """The corpus: a manifest, and the public and private half of every task."""
    corpus = building.publish_corpus(Build.open(catalog.corpus(context.partition_key)))
    version = dg.DataVersion(corpus.manifest.fingerprint)
    return dg.MaterializeResult(metadata=_about(corpus), data_version=version)


def _about(corpus: Corpus) -> dict[str, Any]:
    return {
        "tasks": dg.MetadataValue.int(corpus.manifest.size),
        "counts": dg.MetadataValue.json(corpus.manifest.counts),
        "folder": dg.MetadataValue.path(corpus.path),
    }
