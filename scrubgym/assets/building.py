"""clean_seeds → corrupted_data → task_bundles. Each reads the shards that the last one wrote.

On a corpus that is finished, each only verifies it, so that no launch can lose its answers.
"""

from typing import Any

import dagster as dg
from pydantic import Field

from scrubgym.assets import metadata
from scrubgym.assets.resources import Catalog, WorkerResource, releases
from scrubgym.corpus.corpus import Corpus
from scrubgym.corpus.manifest import read_stored, secret_hash
from scrubgym.errors import ScrubgymError
from scrubgym.pipeline import building
from scrubgym.pipeline.plan import SECRET, Build, Secret
from scrubgym.recipes.recipe import load_recipe


class BuildConfig(dg.Config):
    recipe: str | None = Field(None, description="A path or a built-in name; else the project's.")
    count: int | None = Field(None, description="Tasks for each entry of the recipe's `tasks`.")
    # Dagster's config has no union of a number and text, and a long seed is safest in quotes.
    seed: Any = Field(None, description="A whole number. It makes the corpus guessable.")

    @property
    def random_seed(self) -> int | None:
        try:
            return None if self.seed is None else int(str(self.seed))
        except ValueError:
            raise ScrubgymError(f"The seed must be a whole number, not {self.seed!r}.") from None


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
    if corpus := catalog.finished(release):
        _check_same_build(corpus, config)
        return _verified(corpus, {"recipe": corpus.manifest.name, "seeds": corpus.manifest.size})
    build = Build.start(
        config.recipe or catalog.recipe,
        catalog.corpus(release),
        config.random_seed,
        config.count if config.recipe or config.count is not None else catalog.count,
        catalog.new_release(release),
    )
    shards = building.draw_seeds(build, scrubgym_pool.for_building())
    return dg.MaterializeResult(
        metadata={
            "recipe": build.recipe.name,
            "seeds": sum(job.tasks for job in build.jobs),
            "shards": len(shards),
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
    if corpus := scrubgym_catalog.finished(context.partition_key):
        return _verified(corpus, metadata.of_damage(corpus))
    build = Build.open(scrubgym_catalog.corpus(context.partition_key))
    staged = building.corrupt_seeds(build, scrubgym_pool.for_building())
    return dg.MaterializeResult(metadata=metadata.of_damage(staged))


@dg.asset(partitions_def=releases, deps=[corrupted_data], group_name="corpus", kinds={"parquet"})
def task_bundles(
    context: dg.AssetExecutionContext,
    scrubgym_catalog: Catalog,
    scrubgym_claim: dg.ResourceParam[None],
) -> dg.MaterializeResult[None]:
    """The corpus: a manifest, and the public and private half of every task."""
    if corpus := scrubgym_catalog.finished(context.partition_key):
        return _verified(corpus, metadata.of_corpus(corpus), _data_version(corpus))
    corpus = building.publish_corpus(Build.open(scrubgym_catalog.corpus(context.partition_key)))
    return dg.MaterializeResult(
        metadata=metadata.of_corpus(corpus), data_version=_data_version(corpus)
    )


def code_version(recipe_fingerprint: str) -> str:
    return recipe_fingerprint[:16]


def _data_version(corpus: Corpus) -> dg.DataVersion:
    return dg.DataVersion(corpus.manifest.fingerprint)


def _verified(
    corpus: Corpus, shown: metadata.Metadata, version: dg.DataVersion | None = None
) -> dg.MaterializeResult[None]:
    return dg.MaterializeResult(
        metadata={**shown, "files verified": corpus.verify()},
        data_version=version,
        # Without this, a release of an older recipe would no longer be marked stale.
        tags={"dagster/code_version": code_version(corpus.manifest.recipe_fingerprint)},
    )


def _check_same_build(corpus: Corpus, config: BuildConfig) -> None:
    """Raise if the config asks for a corpus other than the finished one."""
    manifest, seed, differing = corpus.manifest, config.random_seed, []
    if config.recipe and load_recipe(config.recipe).fingerprint != manifest.recipe_fingerprint:
        differing.append("recipe")
    if seed is not None and secret_hash(seed) != manifest.secret_hash:
        differing.append("seed")
    if config.count is not None:
        corpus.require_private("comparing the count")
        if config.count != read_stored(Secret, corpus.path / SECRET).count:
            differing.append("count")
    if differing:
        raise ScrubgymError(
            f"{corpus.path} was built with another {' and '.join(differing)}, and is left as it "
            "is. Add a partition for a new corpus."
        )
