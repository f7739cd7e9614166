"""A whole recipe, and how one is found and loaded."""

import hashlib
import json
import math
from collections import Counter
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Annotated, Any, Literal, Self

from pydantic import (
    BeforeValidator,
    Field,
    PlainValidator,
    TypeAdapter,
    ValidationInfo,
    model_validator,
)
from pydantic_core import PydanticKnownError

from scrubgym.core.families import default_family, family_info, family_names
from scrubgym.corruptions.registry import all_kinds
from scrubgym.errors import ScrubgymError, suggest
from scrubgym.recipes import domains
from scrubgym.recipes.dataset import Dataset
from scrubgym.recipes.document import Document
from scrubgym.recipes.spec import Label, Name, OneOrMore, Spec, SpecError, doc
from scrubgym.recipes.tasks import Domains, TaskSpec

FORMAT = 1
_BUILT_IN = Path(__file__).parent / "builtin"


def _validated_by_its_family(task: Any, info: ValidationInfo) -> TaskSpec:
    """Only the families that a recipe uses have their specs imported."""
    if not isinstance(task, dict):
        raise PydanticKnownError("model_attributes_type")
    task = {"env": default_family(), **task}
    if (env := task["env"]) not in family_names():
        raise SpecError(f"{env!r} is not allowed here. {suggest(env, family_names())}", "env")
    return _spec_adapter(env).validate_python(task, context=info.context)


@cache
def _spec_adapter(env: str) -> TypeAdapter[TaskSpec]:
    return TypeAdapter(family_info(env).spec)


def _readable_format(version: Any) -> int:
    if str(version) != str(FORMAT):
        raise ValueError(f"this scrubgym reads format {FORMAT}, not {version}. Try a newer one.")
    return FORMAT


class HeldOut(Spec):
    """What only this split may have."""

    kinds: tuple[str, ...] = doc("Corruptions.", ())
    domains: Domains = doc("Built-in domains.", ())


class RecipeFile(Dataset):
    """Declares data, corruptions, tasks and splits."""

    recipe: Annotated[Literal[1], BeforeValidator(_readable_format)] = Field(
        description="The format version."
    )
    name: Label
    description: str = ""
    include: OneOrMore = doc("Built-in recipes whose tasks come first.", ())
    tasks: tuple[Annotated[TaskSpec, PlainValidator(_validated_by_its_family)], ...] = ()
    splits: dict[Name, Annotated[float, Field(gt=0)]] = doc(
        "Each split's share of the tasks.", {"train": 1.0}, min_length=1
    )

    hold_out: dict[str, HeldOut] = doc("By split, what no other split may have.", {})
    plugins: tuple[str, ...] = doc("Corruptions from other packages for drawn mixes to use.", ())

    @model_validator(mode="after")
    def _check_tasks(self) -> Self:
        if not math.isclose(total := sum(self.splits.values()), 1, abs_tol=1e-6):
            raise SpecError(f"the shares add up to {total:g}, not 1.", "splits")
        if not (self.tasks or self.include):
            raise SpecError("the key 'tasks' is missing or empty.", "tasks")
        for name in self.include:
            if name not in built_in_names():
                hint = suggest(name, built_in_names())
                raise SpecError(f"there is no built-in recipe {name!r}. {hint}", "include")
        names = Counter(name for other in self.include for name in _built_in(other).task_names())
        for position, task in enumerate(self.tasks):
            try:
                task.check(self)
            except SpecError as error:
                raise SpecError(str(error), "tasks", position, *error.path) from None
            if task.is_single and len(self.splits) > 1:
                message = "a pair that is one task cannot be in several splits; keep one split."
                raise SpecError(message, "tasks", position)
            names.update([task.name, *task.aliases])
            if twice := [name for name, count in names.items() if count > 1]:
                raise SpecError(f"two tasks are called {twice[0]!r}.", "tasks", position, "name")
        return self

    @model_validator(mode="after")
    def _check_held_out(self) -> Self:
        named: list[tuple[str, tuple[str, ...]]] = [(kind, ("plugins",)) for kind in self.plugins]
        for split, held in self.hold_out.items():
            if split not in self.splits:
                hint = suggest(split, self.splits)
                raise SpecError(f"there is no split {split!r}. {hint}", "hold_out", split)
            named += [(kind, ("hold_out", split, "kinds")) for kind in held.kinds]
        for kind, path in named:
            if kind not in all_kinds():
                hint = suggest(kind, all_kinds())
                raise SpecError(f"there is no corruption {kind!r}. {hint}", *path)
        return self


@dataclass(frozen=True)
class TaskEntry:
    """One entry of `tasks`, with the recipe file that declares its data."""

    spec: TaskSpec
    file: RecipeFile

    @property
    def is_pair(self) -> bool:
        """Whether the entry is a dirty and clean pair with real errors, whose tasks are not
        certified.
        """
        return self.spec.is_pair(self.file)

    @property
    def top_level(self) -> int:
        """The highest level that the entry takes, or 0 if it takes none."""
        return 0 if self.is_pair else self.spec.top_level


@dataclass(frozen=True)
class Recipe:
    name: str
    description: str
    entries: tuple[TaskEntry, ...]
    splits: Mapping[str, float]
    hold_out: Mapping[str, HeldOut]
    plugins: tuple[str, ...]
    text: str
    fingerprint: str
    """A hash of everything that affects the tasks, including source files but not comments."""

    def task_names(self) -> Iterator[str]:
        for entry in self.entries:
            yield from (entry.spec.name, *entry.spec.aliases)


def built_in_names() -> list[str]:
    return sorted(path.stem for path in _BUILT_IN.glob("*.yaml"))


def load_recipe(source: str | Path) -> Recipe:
    """Load a recipe file, or a built-in recipe by name. Raises ScrubgymError if it is invalid."""
    if Path(source).is_file():
        return _load(Path(source))
    if str(source) in built_in_names():
        return _built_in(str(source))
    hint = suggest(source, built_in_names())
    raise ScrubgymError(f"{source} is neither a recipe file nor a built-in recipe. {hint}")


@cache
def _built_in(name: str) -> Recipe:
    return _load(_BUILT_IN / f"{name}.yaml")


def _load(path: Path) -> Recipe:
    document = Document.read(path)
    file = document.validated(RecipeFile)
    included = [_built_in(name) for name in file.include]
    entries = [entry for recipe in included for entry in recipe.entries]
    entries += [TaskEntry(task, file) for task in file.tasks]

    digest = hashlib.sha256(json.dumps([document.data, [r.fingerprint for r in included]]).encode())
    for used in files_used_by(file):
        with used.open("rb") as opened:
            digest.update(hashlib.file_digest(opened, "sha256").digest())
    return Recipe(
        file.name,
        file.description,
        tuple(entries),
        file.splits,
        file.hold_out,
        file.plugins,
        document.text,
        digest.hexdigest(),
    )


def files_used_by(file: RecipeFile) -> Iterator[Path]:
    sources = (path for table in file.tables.values() for path in (table.source, table.dirty))
    yield from dict.fromkeys(filter(None, sources))
    yield from (path for task in file.tasks for path in getattr(task, "files", ()))
    names = {name for task in file.tasks for name in getattr(task, "domains", ())}
    yield from (domains.FOLDER / f"{name}.yaml" for name in sorted(names))
