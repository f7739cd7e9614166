"""The blocking asset checks.

They run before `task_bundles`, since a failed check undoes nothing. Each can also be run on a
corpus that is published, and a run with no partition checks every such corpus.
"""

from collections.abc import Callable, Iterable

import dagster as dg

from scrubgym.assets.building import clean_seeds, corrupted_data
from scrubgym.assets.resources import Catalog, WorkerResource
from scrubgym.corpus.corpus import Corpus
from scrubgym.pipeline import building, rechecking
from scrubgym.pipeline.auditing import audit_lazy_sample
from scrubgym.pipeline.plan import Build

CheckContext = dg.AssetCheckExecutionContext

_MAX_LISTED = 20


@dg.asset_check(asset=clean_seeds, blocking=True)
def seeds_satisfy_their_rules(
    context: CheckContext, scrubgym_catalog: Catalog, scrubgym_pool: WorkerResource
) -> dg.AssetCheckResult:
    """Every seed obeys every rule of its recipe."""
    return _check(
        context,
        scrubgym_catalog,
        lambda _, build: building.seed_problems(build, scrubgym_pool.for_building()),
        lambda _, corpus: rechecking.failing_answers(corpus, scrubgym_pool.get()),
    )


@dg.asset_check(asset=corrupted_data, blocking=True)
def every_task_is_certified(
    context: CheckContext, scrubgym_catalog: Catalog, scrubgym_pool: WorkerResource
) -> dg.AssetCheckResult:
    """The reference scored 1.0 from the public half, on every task not marked as real errors."""
    return _check(
        context,
        scrubgym_catalog,
        lambda _, build: building.uncertified_tasks(build),
        lambda _, corpus: rechecking.unsolved_tasks(corpus, scrubgym_pool.get()),
    )


@dg.asset_check(asset=corrupted_data, blocking=True)
def lazy_policies_earn_nothing(
    context: CheckContext, scrubgym_catalog: Catalog, scrubgym_pool: WorkerResource
) -> dg.AssetCheckResult:
    """On a sample of each task name, no lazy policy averages more than 0.05."""
    workers = scrubgym_pool.for_building()
    return _check(
        context,
        scrubgym_catalog,
        lambda _, build: audit_lazy_sample(Corpus.open(build.folder), workers).problems,
        lambda _, corpus: audit_lazy_sample(corpus, workers).problems,
    )


@dg.asset_check(asset=corrupted_data, blocking=True)
def splits_share_no_content(
    context: CheckContext, scrubgym_catalog: Catalog
) -> dg.AssetCheckResult:
    """No clean data appears in two splits."""
    return _check(
        context,
        scrubgym_catalog,
        lambda _, build: building.shared_between_splits(building.drawn_contents(build)),
        lambda _, corpus: rechecking.shared_contents(corpus),
    )


@dg.asset_check(asset=corrupted_data, blocking=True)
def no_release_is_repeated(context: CheckContext, scrubgym_catalog: Catalog) -> dg.AssetCheckResult:
    """Except for the anchors, no task has the clean data of a task in an earlier release."""
    earlier = scrubgym_catalog.earlier
    return _check(
        context,
        scrubgym_catalog,
        lambda release, build: building.repeated_from(
            building.drawn_contents(build), earlier(release)
        ),
        lambda release, corpus: rechecking.repeated_contents(corpus, earlier(release)),
    )


def _check(
    context: CheckContext,
    catalog: Catalog,
    of_build: Callable[[str, Build], Iterable[str]],
    of_corpus: Callable[[str, Corpus], Iterable[str]],
) -> dg.AssetCheckResult:
    """Find the problems of the run's release, whether it is being built or is published."""
    step = context.op_execution_context
    if step.has_partition_key and catalog.finished(step.partition_key) is None:
        build = Build.open(catalog.corpus(step.partition_key))
        if problems := list(of_build(step.partition_key, build)):
            build.refuse()
        return _verdict(problems, [step.partition_key])

    releases = [step.partition_key] if step.has_partition_key else catalog.with_answers()
    if not releases:
        return dg.AssetCheckResult(
            passed=False,
            severity=dg.AssetCheckSeverity.WARN,
            description="There is no corpus to check yet.",
        )
    problems = []
    for release in releases:
        (corpus := Corpus.open(catalog.corpus(release))).require_private("a check")
        problems += [f"{release}: {problem}" for problem in of_corpus(release, corpus)]
    return _verdict(problems, releases)


def _verdict(problems: list[str], releases: list[str]) -> dg.AssetCheckResult:
    return dg.AssetCheckResult(
        passed=not problems,
        description=problems[0] if problems else None,
        metadata={
            "releases": ", ".join(releases),
            "problems": len(problems),
            "tasks and reasons": problems[:_MAX_LISTED],
        },
    )
