"""The three steps of a build, and the checks on the first two. Finished shards are reused."""

import json
from collections import Counter
from collections.abc import Iterator, Sequence
from functools import partial
from pathlib import Path

from scrubgym.corpus import shards
from scrubgym.corpus.corpus import PRIVATE, PUBLIC, Corpus
from scrubgym.corpus.folders import publish, write_whole
from scrubgym.corpus.manifest import MANIFEST, Manifest, Shard, Stored, TaskName, Usage, checksum
from scrubgym.errors import ScrubgymError
from scrubgym.factory.certification import UncertifiedError, certify
from scrubgym.factory.family import family_of
from scrubgym.model.bundle import Bundle
from scrubgym.pipeline.grading import grade_outputs
from scrubgym.pipeline.plan import Build, ShardJob, corpus_contents
from scrubgym.pipeline.workers import Workers

_MOST_FAILURES_IN_A_SHARD = 3


class ShardReport(Stored):
    """Written last, so that its presence marks the shard as finished."""

    counts: dict[str, int]
    uses: dict[str, int]
    redraws: dict[str, int]
    uncertified: list[str]
    contents: dict[str, str]
    """The fingerprint of each task's seed, by task id."""
    checksums: dict[str, str]


def draw_seeds(build: Build, workers: Workers) -> list[Path]:
    return workers.map(partial(_draw_shard, build), build.jobs, "Drawing seeds")


def _draw_shard(build: Build, job: ShardJob) -> Path:
    path = _seeds_path(build, job)
    if not path.exists():
        seeds = [family_of(order.entry.spec.env).draw_seed(order) for order in build.orders(job)]
        write_whole(path, shards.pack_seeds(seeds))
    return path


def seed_problems(build: Build, workers: Workers) -> list[str]:
    by_shard = workers.map(partial(_check_shard, build), build.jobs, "Checking seeds")
    return [problem for problems in by_shard for problem in problems]


def _check_shard(build: Build, job: ShardJob) -> list[str]:
    seeds = shards.read_seeds(_seeds_path(build, job).read_bytes())
    return [
        f"{order.heading.id}: {problem}."
        for order, seed in zip(build.orders(job), seeds, strict=True)
        for problem in family_of(order.entry.spec.env).seed_problems(seed)
    ]


def corrupt_seeds(build: Build, workers: Workers) -> Corpus:
    """The corpus in its staging folder. It lacks any task that could not be certified."""
    reports = workers.map(partial(_corrupt_shard, build), build.jobs, "Corrupting, certifying")
    secret = {"format": 1, "random_seed": str(build.plan.random_seed), "count": build.plan.count}
    provenance = {
        f"{PRIVATE}/recipe.yaml": build.recipe.text.encode(),
        f"{PRIVATE}/secret.json": json.dumps(secret).encode(),
    }
    manifest = _manifest(build, reports, _written(build, provenance))
    write_whole(build.folder / MANIFEST, manifest.model_dump_json(indent=2).encode() + b"\n")
    return Corpus(build.folder, manifest)


def _corrupt_shard(build: Build, job: ShardJob) -> ShardReport:
    if _report_path(build, job).exists() and (build.folder / PUBLIC / job.name).exists():
        return _report(build, job)
    bundles, redraws, uncertified, contents = [], Counter[str](), [], {}
    seeds = shards.read_seeds(_seeds_path(build, job).read_bytes())
    for order, seed in zip(build.orders(job), seeds, strict=True):
        try:
            certified = certify(order, seed)
        except UncertifiedError as error:
            uncertified.append(str(error))
            if len(uncertified) >= _MOST_FAILURES_IN_A_SHARD:
                break  # The build has failed, and each further failure costs every draw.
            continue
        bundles.append(certified.bundle)
        redraws.update(certified.redraws)
        contents[certified.bundle.task.id] = seed.fingerprint
    extended = {entry.spec.name for entry in build.recipe.entries if entry.spec.expectations}
    uncertified += _answers_that_fail([b for b in bundles if b.task.name in extended])

    halves = [(bundle.task.id, bundle.private) for bundle in bundles if bundle.private]
    files = {
        f"{PUBLIC}/{job.name}": shards.pack_public([bundle.task for bundle in bundles]),
        f"{PRIVATE}/{job.name}": shards.pack_private(halves),
    }
    report = ShardReport(
        counts=Counter(bundle.task.name for bundle in bundles),
        uses=Counter(kind for _, private in halves for kind in private.ledger.kinds),
        redraws=redraws,
        uncertified=uncertified,
        contents=contents,
        checksums=_written(build, files),
    )
    write_whole(_report_path(build, job), report.model_dump_json().encode())
    return report


def _answers_that_fail(bundles: Sequence[Bundle]) -> list[str]:
    """An author's own expectations must hold for the answer, or no output could pass."""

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


def shared_contents(build: Build) -> Iterator[str]:
    first: dict[str, tuple[str, str]] = {}
    for job in build.jobs:
        for task_id, content in _report(build, job).contents.items():
            other, split = first.setdefault(content, (task_id, job.split))
            if split != job.split:
                yield f"{other} ({split}) and {task_id} ({job.split}) have the same clean data."


def publish_corpus(build: Build) -> Corpus:
    if problems := uncertified_tasks(build):
        raise ScrubgymError(f"Only certified tasks are published. {problems[0]}")
    publish(build.folder, build.out, corpus_contents)
    return Corpus.open(build.out)


def _manifest(build: Build, reports: Sequence[ShardReport], checksums: dict[str, str]) -> Manifest:
    specs = [entry.spec for entry in build.recipe.entries]
    counts = {spec.name: Counter[str]() for spec in specs}
    uses, redraws, listed = Counter[str](), Counter[str](), []
    for job, report in zip(build.jobs, reports, strict=True):
        for name, count in report.counts.items():
            counts[name][job.split] += count
        uses.update(report.uses)
        redraws.update(report.redraws)
        checksums = checksums | report.checksums
        listed.append(Shard(name=job.name, split=job.split, tasks=sum(report.counts.values())))
    return Manifest(
        name=build.recipe.name,
        recipe_fingerprint=build.plan.recipe_fingerprint,
        guessable=build.plan.guessable or any(spec.random_seed is not None for spec in specs),
        libraries=build.plan.libraries,
        tasks=tuple(TaskName.model_validate(spec, from_attributes=True) for spec in specs),
        counts={name: dict(by_split) for name, by_split in counts.items()},
        corruptions={
            k: Usage(tasks=uses[k], redraws=redraws[k]) for k in sorted({*uses, *redraws})
        },
        shards=tuple(listed),
        checksums=dict(sorted(checksums.items())),
    )


def _written(build: Build, files: dict[str, bytes]) -> dict[str, str]:
    for name, data in files.items():
        write_whole(build.folder / name, data, scratch=build.staging)
    return {name: checksum(data) for name, data in files.items()}


def _seeds_path(build: Build, job: ShardJob) -> Path:
    return build.staging / "seeds" / job.name


def _report_path(build: Build, job: ShardJob) -> Path:
    return build.staging / "reports" / f"{job.name}.json"


def _report(build: Build, job: ShardJob) -> ShardReport:
    return ShardReport.model_validate_json(_report_path(build, job).read_bytes())
