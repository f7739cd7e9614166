"""Assembling a corpus from finished shards and any anchors from an earlier release."""

import json
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence

from pydantic import Field

from scrubgym.core.bundle import Bundle
from scrubgym.corpus.corpus import PRIVATE, PUBLIC, Corpus
from scrubgym.corpus.folders import write_whole
from scrubgym.corpus.manifest import (
    MANIFEST,
    Manifest,
    Shard,
    StoredFile,
    TaskName,
    Usage,
    checksum,
    secret_hash,
)
from scrubgym.pipeline.plan import CONTENTS, RECIPE, SECRET, Build
from scrubgym.recipes.recipe import TaskEntry


class ShardReport(StoredFile):
    """A shard's summary.

    It is written after the shard, so its presence marks the shard as finished.
    """

    shard: Shard
    counts: dict[str, int]
    uses: dict[str, int]
    faults: dict[str, int]
    contents: dict[str, str]
    """The fingerprint of each task's seed, by task id."""
    checksums: dict[str, str]
    redraws: dict[str, int] = Field(default_factory=dict)
    uncertified: list[str] = Field(default_factory=list)

    @classmethod
    def of(
        cls,
        shard: Shard,
        bundles: Sequence[Bundle],
        contents: Mapping[str, str],
        checksums: dict[str, str],
    ) -> "ShardReport":
        ledgers = [bundle.private.ledger for bundle in bundles if bundle.private]
        return cls(
            shard=shard,
            counts=Counter(bundle.task.name for bundle in bundles),
            uses=Counter(kind for ledger in ledgers for kind in ledger.kinds),
            faults=Counter(fault.kind for ledger in ledgers for fault in ledger.faults()),
            contents={bundle.task.id: contents[bundle.task.id] for bundle in bundles},
            checksums=checksums,
        )


def write_files(build: Build, files: Mapping[str, bytes]) -> dict[str, str]:
    """Write into the staged corpus, and return the checksums."""
    for name, data in files.items():
        write_whole(build.folder / name, data, scratch=build.staging)
    return {name: checksum(data) for name, data in files.items()}


def contents_of(corpus: Corpus) -> dict[str, str]:
    contents: dict[str, str] = json.loads(corpus.read(CONTENTS))["seeds"]
    return contents


def assemble(build: Build, reports: Sequence[ShardReport]) -> Corpus:
    plan, specs = build.plan, [entry.spec for entry in build.recipe.entries]
    source = plan.release.anchors_from if plan.release else None
    earlier = Corpus.open(source) if source else None
    reports = [*reports, *(_carried_over(build, earlier) if earlier else ())]

    contents = {task: seed for report in reports for task, seed in report.contents.items()}
    provenance = {
        RECIPE: build.recipe.text.encode(),
        SECRET: plan.secret.model_dump_json().encode(),
        CONTENTS: json.dumps({"format": 1, "seeds": contents}).encode(),
    }
    checksums = write_files(build, provenance)
    names = {entry.spec.name: _task_name(entry) for entry in build.recipe.entries}
    counts = {name: Counter[str]() for name in names}
    for report in reports:
        checksums |= report.checksums
        for name, count in report.counts.items():
            counts.setdefault(name, Counter())[report.shard.split] += count
    for task in earlier.manifest.tasks if earlier else ():
        names.setdefault(task.name, task)

    manifest = Manifest(
        name=build.recipe.name,
        release=plan.release.name if plan.release else None,
        anchors_from=earlier.manifest.release if earlier else None,
        recipe_fingerprint=plan.recipe_fingerprint,
        secret_hash=secret_hash(plan.secret.random_seed),
        guessable=plan.guessable or any(spec.random_seed is not None for spec in specs),
        libraries=plan.libraries,
        tasks=tuple(names[name] for name in counts),
        counts={name: dict(by_split) for name, by_split in counts.items()},
        corruptions=_usage(reports),
        shards=tuple(report.shard for report in reports),
        checksums=dict(sorted(checksums.items())),
    )
    write_files(build, {MANIFEST: manifest.model_dump_json(indent=2).encode() + b"\n"})
    return Corpus(build.folder, manifest)


def _task_name(entry: TaskEntry) -> TaskName:
    name = TaskName.model_validate(entry.spec, from_attributes=True)
    return name.model_copy(update={"certified": not entry.is_pair})


def _carried_over(build: Build, earlier: Corpus) -> Iterator[ShardReport]:
    """Copy the anchor shards. Regenerating them could differ after a recipe or library change."""
    contents = contents_of(earlier)
    for shard in earlier.manifest.shards:
        if shard.anchor:
            names = (f"{half}/{shard.name}" for half in (PUBLIC, PRIVATE))
            checksums = write_files(build, {name: earlier.read(name) for name in names})
            yield ShardReport.of(shard, earlier.bundles(shard), contents, checksums)


def _usage(reports: Iterable[ShardReport]) -> dict[str, Usage]:
    uses, faults, redraws = Counter[str](), Counter[str](), Counter[str]()
    for report in reports:
        uses.update(report.uses)
        faults.update(report.faults)
        redraws.update(report.redraws)
    return {
        kind: Usage(tasks=uses[kind], faults=faults[kind], redraws=redraws[kind])
        for kind in sorted({*uses, *redraws})
    }
