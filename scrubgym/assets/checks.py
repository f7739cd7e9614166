"""The blocking asset checks.

They run before `task_bundles`, since a failed check undoes nothing.
"""

from collections.abc import Iterable

import dagster as dg

from scrubgym.assets.building import clean_seeds, corrupted_data
from scrubgym.assets.resources import Catalog, WorkerResource
from scrubgym.corpus.corpus import Corpus
from scrubgym.pipeline import building
from scrubgym.pipeline.auditing import audit_lazy_sample
from scrubgym.pipeline.plan import Build

CheckContext = dg.AssetCheckExecutionContext

_MAX_LISTED = 20


@dg.asset_check(asset=clean_seeds, blocking=True)
def seeds_satisfy_their_rules(
    context: CheckContext, scrubgym_catalog: Catalog, scrubgym_pool: WorkerResource
) -> dg.AssetCheckResult:
    """Every seed obeys every rule of its recipe."""
    build = _build(context, scrubgym_catalog)
    return _verdict(build, building.seed_problems(build, scrubgym_pool.get()))


@dg.asset_check(asset=corrupted_data, blocking=True)
def every_task_is_certified(
    context: CheckContext, scrubgym_catalog: Catalog
) -> dg.AssetCheckResult:
    """The reference scored 1.0 from the public half, on every task not marked as real errors."""
    build = _build(context, scrubgym_catalog)
    return _verdict(build, building.uncertified_tasks(build))


@dg.asset_check(asset=corrupted_data, blocking=True)
def lazy_policies_earn_nothing(
    context: CheckContext, scrubgym_catalog: Catalog
) -> dg.AssetCheckResult:
    """On a sample of each task name, no lazy policy averages more than 0.05."""
    build = _build(context, scrubgym_catalog)
    return _verdict(build, audit_lazy_sample(Corpus.open(build.folder)).problems)


@dg.asset_check(asset=corrupted_data, blocking=True)
def splits_share_no_content(
    context: CheckContext, scrubgym_catalog: Catalog
) -> dg.AssetCheckResult:
    """No clean data appears in two splits."""
    build = _build(context, scrubgym_catalog)
    return _verdict(build, building.shared_contents(build))


@dg.asset_check(asset=corrupted_data, blocking=True)
def no_release_is_repeated(context: CheckContext, scrubgym_catalog: Catalog) -> dg.AssetCheckResult:
    """Except for the anchors, no task has the clean data of a task in an earlier release."""
    build = _build(context, scrubgym_catalog)
    earlier = scrubgym_catalog.earlier(context.op_execution_context.partition_key)
    return _verdict(build, building.repeated_contents(build, earlier))


def _build(context: CheckContext, catalog: Catalog) -> Build:
    return Build.open(catalog.corpus(context.op_execution_context.partition_key))


def _verdict(build: Build, found: Iterable[str]) -> dg.AssetCheckResult:
    if problems := list(found):
        build.refuse()
    return dg.AssetCheckResult(
        passed=not problems,
        description=problems[0] if problems else None,
        metadata={"problems": len(problems), "tasks and reasons": problems[:_MAX_LISTED]},
    )
