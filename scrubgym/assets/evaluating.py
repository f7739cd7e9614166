"""The assets `agent_outputs` and `evaluation`."""

import dagster as dg

from scrubgym.assets import metadata
from scrubgym.assets.building import task_bundles
from scrubgym.assets.resources import Catalog, WorkerResource, releases_by_agent
from scrubgym.corpus.corpus import Corpus
from scrubgym.corpus.folders import write_whole
from scrubgym.errors import ScrubgymError
from scrubgym.pipeline.assignments import Assignment, assign
from scrubgym.pipeline.grading import evaluate
from scrubgym.pipeline.running import run_agent


@dg.asset(
    partitions_def=releases_by_agent, deps=[task_bundles], group_name="results", kinds={"python"}
)
def agent_outputs(
    context: dg.AssetExecutionContext,
    scrubgym_catalog: Catalog,
    scrubgym_pool: WorkerResource,
    scrubgym_assignment: dg.ResourceParam[Assignment | None],
) -> dg.MaterializeResult[None]:
    """One agent's output for each task of a release. The agent sees only the public half."""
    catalog, (release, agent) = scrubgym_catalog, _keys(context)
    corpus = Corpus.open(catalog.corpus(release))
    out = catalog.outputs(release, agent)
    if scrubgym_assignment is None and ":" in agent:  # A partition's key never names code to load.
        raise ScrubgymError(f"{agent} cannot be run from here: only built-in agents and llm can.")
    assignment = scrubgym_assignment or assign(corpus, agent, out)
    run = run_agent(corpus, assignment, out, scrubgym_pool.get())
    return dg.MaterializeResult(
        metadata={
            "outputs": run.outputs,
            "errored": len(run.errored),
            "tokens": sum(count.prompt + count.completion for count in run.tokens.values()),
            "folder": dg.MetadataValue.path(out),
        }
    )


@dg.asset(
    partitions_def=releases_by_agent,
    deps=[agent_outputs],
    group_name="results",
    kinds={"greatexpectations"},
)
def evaluation(
    context: dg.AssetExecutionContext, scrubgym_catalog: Catalog, scrubgym_pool: WorkerResource
) -> dg.MaterializeResult[None]:
    """One agent's outputs, validated by each bundle's Great Expectations suite and scored."""
    catalog, (release, agent) = scrubgym_catalog, _keys(context)
    corpus = Corpus.open(catalog.corpus(release))
    graded = evaluate(corpus, catalog.handed_in(release, agent), scrubgym_pool.get())
    write_whole(path := catalog.results(release, agent), graded.model_dump_json().encode())
    return dg.MaterializeResult(
        metadata={**metadata.of_evaluation(graded), "results": dg.MetadataValue.path(path)}
    )


def _keys(context: dg.AssetExecutionContext) -> tuple[str, str]:
    keys = context.multi_partition_key.keys_by_dimension
    return keys["release"], keys["agent"]
