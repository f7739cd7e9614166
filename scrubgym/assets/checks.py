"""The blocking checks. They sit before `task_bundles`, since a failed check undoes nothing."""

from collections.abc import Iterable

import dagster as dg

from scrubgym.assets.building import clean_seeds, corrupted_data
from scrubgym.assets.resources import Catalog, Pool
from scrubgym.corpus.corpus import Corpus
from scrubgym.pipeline import building
from scrubgym.pipeline.auditing import audit_lazy_sample
from scrubgym.pipeline.plan import Build

_MOST_LISTED = 20


@dg.asset_check(asset=clean_seeds, blocking=True)
def seeds_satisfy_their_rules(
    context: dg.AssetCheckExecutionContext, catalog: Catalog, pool: Pool
) -> dg.AssetCheckResult:
    """Every seed obeys every rule of its recipe."""
    return _verdict(building.seed_problems(_build(context, catalog), pool.get()))


@dg.asset_check(asset=corrupted_data, blocking=True)
def every_task_is_certified(
    context: dg.AssetCheckExecutionContext, catalog: Catalog
) -> dg.AssetCheckResult:
    """The reference solver scored 1.0 on every task, from the public half alone."""
    return _verdict(building.uncertified_tasks(_build(context, catalog)))


@dg.asset_check(asset=corrupted_data, blocking=True)
def lazy_policies_earn_nothing(
    context: dg.AssetCheckExecutionContext, catalog: Catalog
) -> dg.AssetCheckResult:
    """On a sample of each task name, no lazy policy averages more than 0.05."""
    return _verdict(audit_lazy_sample(Corpus.open(_build(context, catalog).folder)).problems)


@dg.asset_check(asset=corrupted_data, blocking=True)
def splits_share_no_content(
    context: dg.AssetCheckExecutionContext, catalog: Catalog
) -> dg.AssetCheckResult:
    """No clean data stands in two splits."""
    return _verdict(building.shared_contents(_build(context, catalog)))


def _build(context: dg.AssetCheckExecutionContext, catalog: Catalog) -> Build:
    return Build.open(catalog.corpus(context.op_execution_context.partition_key))


def _verdict(found: Iterable[str]) -> dg.AssetCheckResult:
    problems = list(found)
    return dg.AssetCheckResult(
        passed=not problems,
        description=problems[0] if problems else None,
        metadata={"problems": len(problems), "first": problems[:_MOST_LISTED]},
    )
