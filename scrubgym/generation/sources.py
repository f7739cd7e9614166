"""The two sources of an environment's tasks: drawn on demand, or taken from a corpus."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import TYPE_CHECKING, Any, Protocol, TypeVar

from pydantic import ValidationError

from scrubgym.core.bundle import Bundle
from scrubgym.core.curriculum import Curriculum
from scrubgym.core.environment import Reset
from scrubgym.core.streams import Stream, fresh_random_seed
from scrubgym.errors import ScrubgymError, explain, suggest
from scrubgym.generation.certification import draw_task
from scrubgym.generation.plan import TaskPlan
from scrubgym.recipes.dataset import Dataset
from scrubgym.recipes.recipe import Recipe, TaskEntry
from scrubgym.recipes.spec import SpecError
from scrubgym.recipes.tasks import TaskSpec, subjects_of

if TYPE_CHECKING:
    from scrubgym.corpus.cache import BundleCache, BundleLocation
    from scrubgym.corpus.corpus import Corpus

_SHAPING = ("level", "rows", "columns", "kinds", "rate")


class Named(Protocol):
    @property
    def name(self) -> str: ...
    @property
    def env(self) -> str: ...
    @property
    def difficulty(self) -> str: ...
    @property
    def level(self) -> int | None: ...
    @property
    def aliases(self) -> Sequence[str]: ...
    @property
    def description(self) -> str: ...


class NamedSource(Protocol):
    @property
    def tasks(self) -> Sequence[Named]: ...
    def __call__(self, request: Reset, /) -> Bundle: ...


N = TypeVar("N", bound=Named)


def find(name: str, tasks: Sequence[N]) -> N:
    for task in tasks:
        if name in (task.name, *task.aliases):
            return task
    names = [name for task in tasks for name in (task.name, *task.aliases)]
    raise ScrubgymError(f"There is no task {name!r} here. {suggest(name, names)}")


def _wanted(request: Reset, default: str | None, tasks: Sequence[N]) -> Sequence[N]:
    """Return the tasks that match a reset.

    A name takes precedence over a difficulty, and either over the task that `make` was given.
    """
    if name := request.task_id or request.task_name:
        return [find(name, tasks)]
    if request.difficulty is None:
        return [find(default, tasks)] if default else tasks
    if matching := [task for task in tasks if task.difficulty == request.difficulty]:
        return [task for task in matching if default in (task.name, *task.aliases)] or matching
    raise ScrubgymError(f"There is no {request.difficulty} task here.")


def _random_seed(request: Reset) -> int:
    return fresh_random_seed() if request.seed is None else request.seed


@dataclass(frozen=True)
class RecipeSource:
    """Draws and certifies a new task for each reset."""

    recipe: Recipe
    env: str
    default: str | None = None
    split: str | None = None
    curriculum: Curriculum | None = None
    """It chooses the level wherever a reset gives none."""

    @cached_property
    def tasks(self) -> Sequence[Named]:
        return [entry.spec for entry in self.recipe.entries if entry.spec.env == self.env]

    def __call__(self, request: Reset) -> Bundle:
        """Draw a task. If several entries match the request, the recipe's first is used."""
        entry, request = self._entry(request), self.with_level(request)
        split = self.split or next(iter(self.recipe.splits))
        # Each split has an index of its own, so that one seed never gives two splits one task.
        index = list(self.recipe.splits).index(split)
        changed = adjusted(entry, request)
        return draw_task(TaskPlan.of(self.recipe, changed, index, split, _random_seed(request)))

    def top_level(self, name: str) -> int:
        """The highest level that a reset of this task may ask for, or 0 if it takes none."""
        return next(e.top_level for e in self.recipe.entries if e.spec.name == name)

    def with_level(self, request: Reset) -> Reset:
        """Return the request with the level that the curriculum now gives it, if it needs one."""
        if self.curriculum is None or request.level is not None:
            return request
        level = level_for(self._entry(request), self.curriculum)
        return request.model_copy(update={"level": level})

    def _entry(self, request: Reset) -> TaskEntry:
        spec = _wanted(request, self.default, self.tasks)[0]
        return next(entry for entry in self.recipe.entries if entry.spec is spec)


def level_for(entry: TaskEntry, curriculum: Curriculum, first: int | None = None) -> int:
    """The level at which a curriculum has this entry's next task drawn."""
    if not entry.top_level:
        raise ScrubgymError(f"{entry.spec.name} has no levels, so a curriculum cannot move it.")
    first = first or entry.spec.level or 1
    return curriculum.level(entry.spec.name, first=first, top=entry.top_level)


def adjusted(entry: TaskEntry, request: Reset) -> TaskEntry:
    """Apply a reset's overrides to a recipe entry."""
    spec, kind = entry.spec, type(entry.spec)
    options: dict[str, Any] = request.model_dump(include=set(_SHAPING), exclude_none=True)
    if not options:
        return entry
    if unknown := options.keys() - kind.model_fields.keys():
        raise ScrubgymError(f"{spec.name} does not take the option `{min(unknown)}`.")
    try:
        changed = spec.changed(**options)
        changed.check(entry.file)
        if request.columns:
            changed = _wide_enough(changed, entry.file, request.columns)
    except ValidationError as error:
        raise ScrubgymError(f"Bad reset: {explain(error, kind.model_fields)}") from None
    except SpecError as error:
        raise ScrubgymError(f"Bad reset for {spec.name}: {error}") from None
    return replace(entry, spec=changed)


def _wide_enough(spec: TaskSpec, dataset: Dataset, columns: int) -> TaskSpec:
    """Keep the domains whose table has this many columns, so that no task silently gets fewer."""
    domains, table = getattr(spec, "domains", ()), getattr(spec, "table", None)
    if not (domains or dataset.tables):
        return spec
    subjects = subjects_of(table, domains, dataset)
    widths = [len(source.tables[name].columns) for source, name in subjects]
    if columns > max(widths):
        raise SpecError(f"`columns` can be at most {max(widths)}, the width of its widest table.")
    if columns <= min(widths):
        return spec
    narrowed = spec.changed(
        domains=[d for d, n in zip(domains, widths, strict=True) if n >= columns]
    )
    narrowed.check(dataset)
    return narrowed


class AlreadyServed(ScrubgymError):
    """Every task that a reset could get has been served, and none may be served twice."""


class CorpusSource:
    """Picks one of a corpus's bundles for each reset. Several sources can share one cache."""

    def __init__(
        self,
        corpus: "Corpus",
        env: str,
        default: str | None,
        split: str | None,
        bundles: "BundleCache | None" = None,
    ) -> None:
        # This import is deferred, because drawing tasks does not need Parquet.
        from scrubgym.corpus.cache import BundleCache

        self.bundles = bundles or BundleCache(corpus, split)
        self._default = default
        self.tasks = [
            t for t in corpus.manifest.tasks if t.env == env and t.name in self.bundles.named
        ]
        if not self.tasks:
            raise ScrubgymError(f"{corpus.path} has no {env} task in the split {split!r}.")

    def __call__(self, request: Reset) -> Bundle:
        return self.bundles.bundle(self.pick(request))

    def top_level(self, name: str) -> int:
        """A corpus's tasks are made already, so a reset may ask for no level."""
        return 0

    def pick(self, request: Reset, served: Collection["BundleLocation"] = ()) -> "BundleLocation":
        """Choose a bundle that is not among those `served`, or raise AlreadyServed."""
        if given := [name for name in _SHAPING if getattr(request, name) is not None]:
            raise ScrubgymError(f"A corpus's tasks are made already, so `{given[0]}` cannot apply.")
        place = self.bundles.places.get(request.task_id or "")
        if place and any(task.name == place.name for task in self.tasks):
            if place in served:
                raise AlreadyServed(f"The task {request.task_id} has been served already.")
            return place
        rng = Stream.of(_random_seed(request), "pick")
        groups = [self.bundles.named[t.name] for t in _wanted(request, self._default, self.tasks)]
        if served:
            groups = [[place for place in group if place not in served] for group in groups]
            if not any(groups):
                raise AlreadyServed("Every task that matches this reset has been served.")
        return rng.choice(rng.choices(groups, list(map(len, groups)))[0])


def one_for_each(request: Reset, tasks: Sequence[Named]) -> list[Reset]:
    """Expand a reset that names no task into one reset for each task name, in order."""
    if request.task_id or request.task_name or request.difficulty:
        return [request]
    return [request.model_copy(update={"task_name": task.name}) for task in tasks]


@dataclass(frozen=True)
class EveryTask:
    """Answers a reset that names no task with one task of each name."""

    source: NamedSource

    def __call__(self, request: Reset) -> Sequence[Bundle]:
        return list(map(self.source, one_for_each(request, self.source.tasks)))
