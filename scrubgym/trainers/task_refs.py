"""Lists of references to tasks, which are generated only when they are played."""

from collections.abc import Collection, Iterable, Iterator, Mapping
from dataclasses import dataclass, replace
from functools import lru_cache
from itertools import chain, islice, zip_longest
from itertools import count as forever
from pathlib import Path
from typing import Any

from pydantic import ValidationError

from scrubgym.core.bundle import Bundle
from scrubgym.core.curriculum import Curriculum
from scrubgym.core.environment import Reset
from scrubgym.core.families import family_names
from scrubgym.core.streams import Stream
from scrubgym.corpus.corpus import Corpus
from scrubgym.corpus.manifest import MANIFEST
from scrubgym.errors import ScrubgymError, explain, suggest
from scrubgym.generation.make import built_in_tasks
from scrubgym.generation.sources import CorpusSource, N, RecipeSource, find, level_for
from scrubgym.recipes.recipe import built_in_names, files_used_by, load_recipe

CURRICULUM = ("level", "rows", "columns", "kinds", "rate", "max_steps")

_Version = tuple[tuple[int, int, int], ...]


@dataclass(frozen=True)
class TaskRef:
    """Identifies one task, so that any process can load or generate it.

    It holds none of the answer.
    """

    env: str
    recipe: str | None
    corpus: str | None
    split: str
    task_name: str
    task_id: str | None = None
    """The id of a bundle in the corpus."""
    seed: int | None = None
    """The random seed from which the recipe's task is generated."""
    rows: int | None = None
    columns: int | None = None
    kinds: tuple[str, ...] | None = None
    rate: float | None = None
    max_steps: int | None = None
    level: int | None = None

    @classmethod
    def read(cls, row: Mapping[str, Any]) -> "TaskRef":
        """Read a reference from a dataset row or a log, ignoring any other fields."""
        fields: dict[str, Any] = {name: row.get(name) for name in cls.__dataclass_fields__}
        placed = all(fields[name] for name in ("env", "split", "task_name"))
        drawn = fields["recipe"] and fields["seed"] is not None
        if not (placed and (drawn or (fields["corpus"] and fields["task_id"]))):
            raise ScrubgymError("This row names no task. `resets` makes rows that do.")
        return cls(**fields | _curriculum({name: fields[name] for name in CURRICULUM}))

    @property
    def id(self) -> str:
        return self.task_id or f"{self.task_name}@{self.seed}"


def refs(task: str | None, *, count: int | None, usual_count: int, **source: Any) -> list[TaskRef]:
    """List the first `count` tasks of `ref_stream`: by default `usual_count`, or a whole corpus."""
    if count is not None and (not isinstance(count, int) or count < 1):
        raise ScrubgymError(f"`count` must be a whole number from 1, not {count!r}.")
    if count is None and source["corpus"] is None:
        count = usual_count
    return list(islice(ref_stream(task, **source), count))


def ref_stream(
    task: str | None,
    *,
    recipe: str | Path | None,
    corpus: str | Path | None,
    split: str | None,
    usual_split: str,
    seed: int,
    env: str | None = None,
    curriculum: Mapping[str, Any] = {},
) -> Iterator[TaskRef]:
    """Return tasks with their names interleaved, so that any prefix samples each name evenly.

    `task` is a name, an alias or a family. A recipe's tasks never end.
    """
    if recipe is not None and corpus is not None:
        raise ScrubgymError("Give `recipe` or `corpus`, not both.")
    if task in family_names() and env is None:
        task, env = None, task
    options = _curriculum(curriculum)
    if corpus is not None:
        opened = Corpus.open(corpus)
        opened.require_private("scoring")
        split = _split(split, usual_split, dict.fromkeys(s.split for s in opened.manifest.shards))
        turns = _from_corpus(opened, task, env, split, options)
    else:
        recipe = _usual_recipe(task, env) if recipe is None else recipe
        # The path is made absolute, since a worker may have another working folder.
        recipe = str(Path(recipe).resolve() if Path(recipe).is_file() else recipe)
        loaded = load_recipe(recipe)
        place = (recipe, None, _split(split, usual_split, loaded.splits))
        specs = _chosen(task, env, [entry.spec for entry in loaded.entries])
        turns = (
            [TaskRef(s.env, *place, s.name, seed=_seed(seed, s.name, n), **options) for s in specs]
            for n in forever()
        )
    if not (first := next(turns, [])):
        raise ScrubgymError(f"{corpus} has no such task in the split {split!r}.")
    if options:  # An option that a task does not take should fail now, and not during training.
        for ref in first:
            bundle_for(ref)
    return chain(first, chain.from_iterable(turns))


def _usual_recipe(task: str | None, env: str | None) -> str:
    """`starter`, unless the family that is asked for is only in a built-in recipe of its own."""
    if env is None and task is not None:
        env = find(task, [entry.spec for entry in built_in_tasks().entries]).env
    in_starter = any(entry.spec.env == env for entry in load_recipe("starter").entries)
    return env if env and env in built_in_names() and not in_starter else "starter"


def bundle_for(ref: TaskRef) -> Bundle:
    """Load or generate a task. A group's rollouts share it, unless a file of it has changed."""
    return _bundle(ref, _version_of(ref))


def at_current_level(ref: TaskRef, curriculum: Curriculum) -> TaskRef:
    """Give a reference its task's current level. A `level` of its own is only where that starts."""
    source = _source(ref.env, ref.recipe, ref.corpus, ref.split, _version_of(ref))
    if isinstance(source, CorpusSource):
        raise ScrubgymError("A corpus's tasks are made already, so a curriculum needs a `recipe`.")
    entry = next(entry for entry in source.recipe.entries if entry.spec.name == ref.task_name)
    return replace(ref, level=level_for(entry, curriculum, ref.level))


def _version_of(ref: TaskRef) -> _Version:
    if ref.recipe is None:
        return _version([Path(ref.corpus or "", MANIFEST)])
    version = _version([Path(ref.recipe)])
    return version + _version(_data_files(ref.recipe, version))


def _version(paths: Iterable[Path]) -> _Version:
    """A built-in recipe has no file. Any other file that is missing is reported when it is read."""
    found = (path.stat() for path in paths if path.is_file())
    return tuple((about.st_ino, about.st_mtime_ns, about.st_size) for about in found)


@lru_cache(maxsize=16)
def _data_files(recipe: str, version: _Version) -> list[Path]:
    files = {id(entry.file): entry.file for entry in load_recipe(recipe).entries}
    return [path for file in files.values() for path in files_used_by(file)]


@lru_cache(maxsize=32)
def _bundle(ref: TaskRef, version: _Version) -> Bundle:
    options = {name: getattr(ref, name) for name in CURRICULUM}
    request = Reset(seed=ref.seed, task_id=ref.task_id or ref.task_name, **options)
    return _source(ref.env, ref.recipe, ref.corpus, ref.split, version)(request)


@lru_cache(maxsize=16)
def _source(
    env: str, recipe: str | None, corpus: str | None, split: str, version: _Version
) -> CorpusSource | RecipeSource:
    if recipe is not None:
        return RecipeSource(load_recipe(recipe), env, split=split)
    assert corpus is not None
    opened = Corpus.open(corpus)
    opened.require_private("scoring")
    return CorpusSource(opened, env, None, split)


def _from_corpus(
    corpus: Corpus, task: str | None, env: str | None, split: str, options: Mapping[str, Any]
) -> Iterator[list[TaskRef]]:
    """Return one task of each name, turn after turn, until no name has any left."""
    by_name: dict[str, list[TaskRef]] = {
        chosen.name: [] for chosen in _chosen(task, env, corpus.manifest.tasks)
    }
    for shard in corpus.manifest.shards:
        for task_header in corpus.task_headers(shard) if shard.split == split else ():
            if task_header.name in by_name:
                place = (None, str(corpus.path), split, task_header.name, task_header.id)
                by_name[task_header.name].append(TaskRef(task_header.env, *place, **options))
    return ([ref for ref in turn if ref] for turn in zip_longest(*by_name.values()))


def _chosen(task: str | None, env: str | None, tasks: Collection[N]) -> list[N]:
    if not (fitting := [each for each in tasks if env in (None, each.env)]):
        raise ScrubgymError(f"There is no {env} task here.")
    return fitting if task is None else [find(task, fitting)]


def _split(given: str | None, usual: str, splits: Collection[str]) -> str:
    """Choose one split. Defaulting to all of them would silently train on the test split."""
    if given is None and len(splits) == 1:
        return next(iter(splits))
    if (split := given or usual) not in splits:
        raise ScrubgymError(f"There is no split {split!r}. {suggest(split, splits)}")
    return split


def _seed(seed: int, task_name: str, index: int) -> int:
    """Derive a task's seed. It has 48 bits, so any JSON reader holds it exactly."""
    return int(Stream.of(seed, "tickets").token(task_name, index), 16)


def _curriculum(given: Mapping[str, Any]) -> dict[str, Any]:
    if unknown := given.keys() - CURRICULUM:
        raise ScrubgymError(
            f"There is no option {min(unknown)!r}. {suggest(min(unknown), CURRICULUM)}"
        )
    try:
        options = Reset.model_validate(given).model_dump(exclude_none=True)
    except ValidationError as error:
        raise ScrubgymError(f"Bad reset: {explain(error, CURRICULUM)}") from None
    return {name: tuple(value) if name == "kinds" else value for name, value in options.items()}
