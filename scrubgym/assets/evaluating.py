"""The assets `agent_outputs` and `evaluation`."""

from datetime import UTC, datetime

import dagster as dg

from scrubgym.assets import metadata
from scrubgym.assets.building import task_bundles
from scrubgym.assets.resources import Catalog, WorkerResource, releases_by_agent
from scrubgym.core.results import Evaluation
from scrubgym.corpus.corpus import Corpus
from scrubgym.corpus.folders import write_whole
from scrubgym.corpus.manifest import read_stored
from scrubgym.errors import ScrubgymError
from scrubgym.pipeline.assignments import Assignment, assign
from scrubgym.pipeline.grading import evaluate
from scrubgym.pipeline.running import run_agent
from scrubgym.pipeline.submissions import History, Submission, check_has_outputs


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
    # Only a command writes to a folder of the user's.
    out = (catalog.outputs if scrubgym_assignment else catalog.own_outputs)(release, agent)
    if scrubgym_assignment is None and ":" in agent:  # A partition's key never names code to load.
        raise ScrubgymError(f"{agent} cannot be run from here: only built-in agents and llm can.")
    assignment = scrubgym_assignment or assign(corpus, agent, out)
    run = run_agent(corpus, assignment, out, scrubgym_pool.get())
    catalog.link_outputs(release, agent, out)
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
    outputs, path = catalog.handed_in(release, agent), catalog.results(release, agent)
    if outputs.submitted:
        check_has_outputs(outputs.path, corpus.path)
        # The stamp is taken first, so that a change made during the grading is graded too.
        stamp, history = Submission.read(outputs.path).stamp, _history(catalog, release, agent)
    graded = evaluate(corpus, outputs, scrubgym_pool.get())
    write_whole(path, graded.model_dump_json().encode())
    shown = {**metadata.of_evaluation(graded), "results": dg.MetadataValue.path(path)}
    if outputs.submitted:
        history = history.after(graded, datetime.now(UTC), stamp)
        write_whole(catalog.history(release, agent), history.model_dump_json(indent=2).encode())
        shown |= metadata.of_history(history)
    return dg.MaterializeResult(metadata=shown)


def _history(catalog: Catalog, release: str, agent: str) -> History:
    """Read a submission's history. Results that were stored without one are its first version."""
    history, results = (
        History.read(catalog.history(release, agent)),
        catalog.results(release, agent),
    )
    if history.versions or not results.exists():
        return history
    graded_at = datetime.fromtimestamp(results.stat().st_mtime, UTC)
    return history.after(read_stored(Evaluation, results), graded_at)


def _keys(context: dg.AssetExecutionContext) -> tuple[str, str]:
    keys = context.multi_partition_key.keys_by_dimension
    return keys["release"], keys["agent"]
