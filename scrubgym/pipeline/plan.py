"""A build's plan, which is saved in its staging folder so that a killed build can be resumed."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from importlib.metadata import version
from pathlib import Path
from typing import Annotated, Literal

from pydantic import Field, PlainSerializer

from scrubgym.core.streams import fresh_random_seed
from scrubgym.corpus.corpus import PRIVATE
from scrubgym.corpus.folders import check_replaceable, clear_staging, staging_of, write_whole
from scrubgym.corpus.manifest import MANIFEST, Manifest, StoredFile, read_stored
from scrubgym.errors import ScrubgymError
from scrubgym.generation.plan import TaskPlan, split_sequence
from scrubgym.recipes.recipe import Recipe, load_recipe
from scrubgym.recipes.tasks import MAX_TASKS

SHARD_SIZE = 100
SHARD_ROWS = 100_000
"""A shard is closed early once its tasks have this many rows, which bounds a worker's memory."""
SECRET, RECIPE, CONTENTS = (
    f"{PRIVATE}/{name}" for name in ("secret.json", "recipe.yaml", "contents.json")
)
SEEDS = "seeds"
_PLAN, _REFUSED = "plan.json", "refused"
_LIBRARIES = ("scrubgym", "faker", "numpy", "pyarrow", "apsw", "sqlite-utils")

# It is stored as text, since JSON readers round a 128-bit number.
BigNumber = Annotated[int, PlainSerializer(str, when_used="json")]


class Release(StoredFile):
    name: str
    anchors: float = Field(0, ge=0, lt=1)
    """The share of each task name that carries over from one release to the next."""
    anchors_from: Path | None = None
    """The corpus to copy the anchors from. If None, they are generated."""


class Secret(StoredFile):
    """The values that, with the recipe, rebuild a corpus. They are stored in the private half."""

    format: Literal[1] = 1
    random_seed: BigNumber
    anchor_seed: BigNumber
    """The anchors' own seed, so that publishing a release's random seed does not reveal them."""
    count: int | None
    anchors: float


class Plan(StoredFile):
    format: Literal[1] = 1
    recipe: str
    recipe_fingerprint: str
    libraries: dict[str, str]
    guessable: bool
    secret: Secret
    release: Release | None = None


@dataclass(frozen=True)
class ShardJob:
    name: str
    split: str
    members: Sequence[tuple[int, int]]
    """For each task, its entry's position in the recipe and its index."""
    anchor: bool

    @property
    def tasks(self) -> int:
        return len(self.members)


@dataclass(frozen=True)
class Build:
    out: Path
    plan: Plan

    @classmethod
    def start(
        cls,
        recipe: str,
        out: Path,
        seed: int | None,
        count: int | None,
        release: Release | None = None,
    ) -> "Build":
        """Resume an unfinished build that has the same plan, or else start a new one."""
        if count is not None and not 1 <= count <= MAX_TASKS:
            raise ScrubgymError(f"The count must be from 1 to {MAX_TASKS:,}, not {count}.")
        check_replaceable(out, corpus_contents)
        random_seed, anchor_seed = (fresh_random_seed() if seed is None else seed for _ in range(2))
        anchors = release.anchors if release else 0
        plan = Plan(
            recipe=str(Path(recipe).resolve()) if Path(recipe).is_file() else recipe,
            recipe_fingerprint=load_recipe(recipe).fingerprint,
            libraries=library_versions(),
            guessable=seed is not None,
            secret=Secret(
                random_seed=random_seed, anchor_seed=anchor_seed, count=count, anchors=anchors
            ),
            release=release,
        )
        if (staging_of(out) / _PLAN).is_file():
            earlier = cls.open(out)
            fresh = {"secret": {"random_seed", "anchor_seed"}} if seed is None else None
            same = earlier.plan.model_dump(exclude=fresh) == plan.model_dump(exclude=fresh)
            if same and not earlier.refused:
                return earlier
        clear_staging(out)
        write_whole(staging_of(out) / _PLAN, plan.model_dump_json().encode())
        return cls(out, plan)

    @classmethod
    def open(cls, out: Path) -> "Build":
        if not (staging_of(out) / _PLAN).is_file():
            raise ScrubgymError(f"No build of {out} is under way. Materialize clean_seeds first.")
        return cls(out, read_stored(Plan, staging_of(out) / _PLAN))

    def refuse(self) -> None:
        """Mark the build as failed.

        Its shards stay for inspection, but the next build starts afresh.
        """
        (self.staging / _REFUSED).touch()

    @property
    def refused(self) -> bool:
        return (self.staging / _REFUSED).exists()

    def __reduce__(self) -> tuple[type["Build"], tuple[Path, Plan]]:
        """Pickle without the cached recipe, which each worker loads for itself."""
        return Build, (self.out, self.plan)

    @property
    def staging(self) -> Path:
        return staging_of(self.out)

    @property
    def folder(self) -> Path:
        """The folder that holds the corpus until it is published."""
        return self.staging / "corpus"

    @cached_property
    def recipe(self) -> Recipe:
        recipe = load_recipe(self.plan.recipe)
        if recipe.fingerprint != self.plan.recipe_fingerprint:
            raise ScrubgymError(
                f"{self.plan.recipe} or its data changed mid-build. Build it again."
            )
        return recipe

    @cached_property
    def jobs(self) -> list[ShardJob]:
        """The shards to build.

        They depend on the recipe and the count, never on the number of workers.
        """
        secret, release = self.plan.secret, self.plan.release
        specs = [entry.spec for entry in self.recipe.entries]
        counts = [1 if spec.is_single else secret.count or spec.count for spec in specs]
        groups: dict[tuple[str, bool], list[tuple[int, int]]] = {
            (split, anchor): [] for split in self.recipe.splits for anchor in (False, True)
        }
        for index, split in enumerate(split_sequence(self.recipe.splits, max(counts))):
            for entry, count in enumerate(counts):
                if index < count:
                    groups[split, index < int(count * secret.anchors + 1e-9)].append((entry, index))
        return [
            ShardJob(
                f"{split}{'-anchors' * anchor}-{number:05}.parquet",
                split,
                shard,
                anchor,
            )
            for (split, anchor), members in groups.items()
            if not (anchor and release and release.anchors_from)
            for number, shard in enumerate(_sharded(members, [spec.shard_rows for spec in specs]))
        ]

    @property
    def rows(self) -> int:
        """The rows of all the tasks, of those families that count them."""
        entries = self.recipe.entries
        return sum(entries[at].spec.shard_rows for job in self.jobs for at, _ in job.members)

    def task_plans(self, job: ShardJob) -> Iterator[TaskPlan]:
        random_seed = self.plan.secret.anchor_seed if job.anchor else self.plan.secret.random_seed
        for position, index in job.members:
            yield TaskPlan.of(
                self.recipe, self.recipe.entries[position], index, job.split, random_seed
            )


def _sharded(
    members: Sequence[tuple[int, int]], rows_of_entry: Sequence[int]
) -> Iterator[Sequence[tuple[int, int]]]:
    start = rows = 0
    for end, (entry, _) in enumerate(members, 1):
        rows += rows_of_entry[entry]
        if end - start == SHARD_SIZE or rows >= SHARD_ROWS or end == len(members):
            yield members[start:end]
            start, rows = end, 0


def is_worth_resuming(out: Path) -> bool:
    """Whether a build that stopped has finished shards, and has failed no check."""
    staging = staging_of(out)
    return any(staging.glob(f"{SEEDS}/*.parquet")) and not (staging / _REFUSED).exists()


def library_versions() -> dict[str, str]:
    return {name: version(name) for name in _LIBRARIES}


def corpus_contents(folder: Path) -> list[str]:
    if not (folder / MANIFEST).is_file():
        return []
    manifest = read_stored(Manifest, folder / MANIFEST)
    if manifest.release:
        raise ScrubgymError(
            f"{folder} is the release {manifest.release}, and a release never changes."
        )
    return [MANIFEST, *manifest.checksums]
