"""The three steps of a build, and the checks on the first two. Finished shards are reused."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from functools import partial
from pathlib import Path
from typing import NamedTuple

from scrubgym.core.bundle import Bundle
from scrubgym.corpus import shards
from scrubgym.corpus.corpus import PRIVATE, PUBLIC, Corpus
from scrubgym.corpus.folders import publish, write_whole
from scrubgym.corpus.manifest import Shard
from scrubgym.errors import ScrubgymError
from scrubgym.generation.certification import UncertifiedError, certify
from scrubgym.generation.family import family_of
from scrubgym.pipeline.assembling import ShardReport, assemble, contents_of, write_files
from scrubgym.pipeline.grading import grade_outputs
from scrubgym.pipeline.plan import SEEDS, SHARD_ROWS, Build, ShardJob, corpus_contents
from scrubgym.pipeline.workers import Workers

_MAX_FAILURES_IN_A_SHARD = 3


def draw_seeds(build: Build, workers: Workers) -> list[Path]:
    return workers.map(partial(_draw_shard, build), build.jobs, "Drawing seeds", [build.staging])


def _draw_shard(build: Build, job: ShardJob) -> Path:
    path = _seeds_path(build, job)
    if not path.exists():
        seeds = [family_of(plan.entry.spec.env).draw_seed(plan) for plan in build.task_plans(job)]
        write_whole(path, shards.pack_seeds(seeds))
    return path


def seed_problems(build: Build, workers: Workers) -> list[str]:
    by_shard = workers.map(
        partial(_check_shard, build), build.jobs, "Checking seeds", [build.staging]
    )
    return [problem for problems in by_shard for problem in problems]


def _check_shard(build: Build, job: ShardJob) -> list[str]:
    seeds = shards.read_seeds(_seeds_path(build, job).read_bytes())
    return [
        f"{plan.task_header.id}: {problem}."
        for plan, seed in zip(build.task_plans(job), seeds, strict=True)
        for problem in family_of(plan.entry.spec.env).seed_problems(seed)
    ]


def corrupt_seeds(build: Build, workers: Workers) -> Corpus:
    """Corrupt and certify the seeds, and return the staged corpus, without any uncertified task."""
    work = partial(_corrupt_shard, build)
    if build.rows >= SHARD_ROWS:
        workers = workers.for_large_tasks()
    reports = workers.map(work, build.jobs, "Corrupting, certifying", [build.staging])
    return assemble(build, reports)


def _corrupt_shard(build: Build, job: ShardJob) -> ShardReport:
    if _report_path(build, job).exists() and (build.folder / PUBLIC / job.name).exists():
        return _report(build, job)
    bundles, redraws, uncertified, contents = [], Counter[str](), [], {}
    seeds = shards.read_seeds(_seeds_path(build, job).read_bytes())
    for plan, seed in zip(build.task_plans(job), seeds, strict=True):
        try:
            certified = certify(plan, seed)
        except UncertifiedError as error:
            uncertified.append(str(error))
            if len(uncertified) >= _MAX_FAILURES_IN_A_SHARD:
                # The build has failed, and each further failure would use up all its redraws.
                break
            continue
        bundles.append(certified.bundle)
        redraws.update(certified.redraws)
        contents[certified.bundle.task.id] = certified.seed.fingerprint
    extended = {entry.spec.name for entry in build.recipe.entries if entry.spec.expectations}
    uncertified += answers_that_fail([b for b in bundles if b.task.name in extended])

    halves = [(bundle.task.id, bundle.private) for bundle in bundles if bundle.private]
    files = {
        f"{PUBLIC}/{job.name}": shards.pack_public([bundle.task for bundle in bundles]),
        f"{PRIVATE}/{job.name}": shards.pack_private(halves),
    }
    shard = Shard(name=job.name, split=job.split, tasks=len(bundles), anchor=job.anchor)
    report = ShardReport.of(shard, bundles, contents, write_files(build, files))
    report = report.model_copy(update={"redraws": dict(redraws), "uncertified": uncertified})
    write_whole(_report_path(build, job), report.model_dump_json().encode())
    return report


def answers_that_fail(bundles: Sequence[Bundle]) -> list[str]:
    """Report answers that fail the recipe's extra expectations, since no output could then pass."""

    def answer(bundle: Bundle) -> bytes | None:
        name = family_of(bundle.task.env).answer_name
        return bundle.private.files[name] if bundle.private else None

    return [
        f"The answer of {result.id} fails its own suite: {'; '.join(result.failed)}."
        for result in grade_outputs(bundles, answer)
        if not result.passed
    ]


def uncertified_tasks(build: Build) -> list[str]:
    return [problem for job in build.jobs for problem in _report(build, job).uncertified]


class Content(NamedTuple):
    task_id: str
    split: str
    fingerprint: str
    """The fingerprint of the task's clean data."""


def drawn_contents(build: Build) -> Iterator[Content]:
    """Yield the content of each task that the build drew. Copied anchors are not among them."""
    for job in build.jobs:
        for task_id, fingerprint in _report(build, job).contents.items():
            yield Content(task_id, job.split, fingerprint)


def shared_between_splits(tasks: Iterable[Content]) -> Iterator[str]:
    first: dict[str, Content] = {}
    for task in tasks:
        if (other := first.setdefault(task.fingerprint, task)).split != task.split:
            yield (
                f"{other.task_id} ({other.split}) and {task.task_id} ({task.split}) "
                "have the same clean data."
            )


def repeated_from(tasks: Iterable[Content], earlier: Iterable[Corpus]) -> Iterator[str]:
    """Report the tasks whose clean data was in an earlier release."""
    new = {task.fingerprint: task.task_id for task in tasks}
    for corpus in earlier:
        for old, content in contents_of(corpus).items():
            if content in new:
                yield f"{new[content]} has the clean data of {old} in {corpus.manifest.release}."


def publish_corpus(build: Build) -> Corpus:
    if build.refused:
        raise ScrubgymError(f"The build of {build.out} failed a check, so it is not published.")
    if problems := uncertified_tasks(build):
        raise ScrubgymError(f"Only certified tasks are published. {problems[0]}")
    publish(build.folder, build.out, corpus_contents)
    return Corpus.open(build.out)


def _seeds_path(build: Build, job: ShardJob) -> Path:
    return build.staging / SEEDS / job.name


def _report_path(build: Build, job: ShardJob) -> Path:
    return build.staging / "reports" / f"{job.name}.json"


def _report(build: Build, job: ShardJob) -> ShardReport:
    return ShardReport.model_validate_json(_report_path(build, job).read_bytes())
