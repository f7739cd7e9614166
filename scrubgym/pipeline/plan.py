"""What a build is to make, kept in its staging folder so that a killed build can be finished."""

import shutil
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from importlib.metadata import version
from pathlib import Path
from typing import Literal

from scrubgym.corpus.folders import check_replaceable, staging_of, write_whole
from scrubgym.corpus.manifest import MANIFEST, Manifest, Stored, read_stored
from scrubgym.errors import ScrubgymError
from scrubgym.factory.orders import Order, split_sequence
from scrubgym.model.streams import fresh_random_seed
from scrubgym.recipes.recipe import Recipe, load_recipe
from scrubgym.recipes.tasks import MOST_TASKS

SHARD_SIZE = 100
_PLAN = "plan.json"
_LIBRARIES = ("scrubgym", "faker", "numpy", "pyarrow", "apsw", "sqlite-utils")


class Plan(Stored):
    format: Literal[1] = 1
    recipe: str
    recipe_fingerprint: str
    count: int | None
    libraries: dict[str, str]
    guessable: bool
    random_seed: int


@dataclass(frozen=True)
class ShardJob:
    name: str
    split: str
    members: Sequence[tuple[int, int]]
    """For each task, its entry's position in the recipe and its index."""

    @property
    def tasks(self) -> int:
        return len(self.members)


@dataclass(frozen=True)
class Build:
    out: Path
    plan: Plan

    @classmethod
    def start(cls, recipe: str, out: Path, seed: int | None, count: int | None) -> "Build":
        """Take up an unfinished build of the very same thing, or else begin afresh."""
        if count is not None and not 1 <= count <= MOST_TASKS:
            raise ScrubgymError(f"The count must be from 1 to {MOST_TASKS:,}, not {count}.")
        check_replaceable(out, corpus_contents)
        plan = Plan(
            recipe=str(Path(recipe).resolve()) if Path(recipe).is_file() else recipe,
            recipe_fingerprint=load_recipe(recipe).fingerprint,
            count=count,
            libraries={name: version(name) for name in _LIBRARIES},
            guessable=seed is not None,
            random_seed=fresh_random_seed() if seed is None else seed,
        )
        if (staging_of(out) / _PLAN).is_file():
            earlier = cls.open(out)
            unchosen = {"random_seed"} if seed is None else set()
            if earlier.plan.model_dump(exclude=unchosen) == plan.model_dump(exclude=unchosen):
                return earlier
        build = cls(out, plan)
        build.discard()
        write_whole(build.staging / _PLAN, plan.model_dump_json().encode())
        return build

    @classmethod
    def open(cls, out: Path) -> "Build":
        if not (staging_of(out) / _PLAN).is_file():
            raise ScrubgymError(f"No build of {out} is under way. Materialize clean_seeds first.")
        return cls(out, read_stored(Plan, staging_of(out) / _PLAN))

    def discard(self) -> None:
        shutil.rmtree(self.staging, ignore_errors=True)

    def __reduce__(self) -> tuple[type["Build"], tuple[Path, Plan]]:
        """A worker loads the recipe for itself."""
        return Build, (self.out, self.plan)

    @property
    def staging(self) -> Path:
        return staging_of(self.out)

    @property
    def folder(self) -> Path:
        """The corpus, until it is published."""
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
        """Shards depend on the recipe and the count alone, never on the number of workers."""
        counts = [self.plan.count or entry.spec.count for entry in self.recipe.entries]
        members: dict[str, list[tuple[int, int]]] = {split: [] for split in self.recipe.splits}
        for index, split in enumerate(split_sequence(self.recipe.splits, max(counts))):
            members[split] += [
                (entry, index) for entry, count in enumerate(counts) if index < count
            ]
        return [
            ShardJob(f"{split}-{number:05}.parquet", split, tasks[start : start + SHARD_SIZE])
            for split, tasks in members.items()
            for number, start in enumerate(range(0, len(tasks), SHARD_SIZE))
        ]

    def orders(self, job: ShardJob) -> Iterator[Order]:
        for position, index in job.members:
            entry = self.recipe.entries[position]
            yield Order.of(self.recipe, entry, index, job.split, self.plan.random_seed)


def corpus_contents(folder: Path) -> list[str]:
    if not (folder / MANIFEST).is_file():
        return []
    return [MANIFEST, *read_stored(Manifest, folder / MANIFEST).checksums]
