"""Finds every corruption: the built-in ones, and those that other packages add."""

import pkgutil
from collections.abc import Iterator, Mapping
from functools import cache
from importlib import import_module
from importlib.metadata import entry_points
from inspect import getdoc, isclass
from types import ModuleType
from typing import ClassVar, TypeVar

from pydantic import BaseModel, ConfigDict

from scrubgym.errors import ScrubgymError

ENTRY_POINTS = "scrubgym.corruptions"
_FOLDERS = {"tabular": "tables", "json_repair": "documents"}


class Corruption(BaseModel):
    """One kind of corruption. Its fields are the options that a recipe can give it."""

    model_config = ConfigDict(extra="forbid", frozen=True, defer_build=True)

    family: ClassVar[str]
    """The form of data that it corrupts: `tabular` or `json_repair`."""
    kind: ClassVar[str]
    witness: ClassVar[str]
    """A description of the evidence in the public half that shows the right value."""

    @classmethod
    def summary(cls) -> str:
        """Return the first line of the class's docstring, which `scrubgym list` shows."""
        return (getdoc(cls) or "").partition("\n")[0]


C = TypeVar("C", bound=Corruption)


def kinds_of(base: type[C]) -> Mapping[str, type[C]]:
    """Return the registered subclasses of `base` by kind, in alphabetical order."""
    return {
        kind: found for kind, found in _registry(base.family).items() if issubclass(found, base)
    }


@cache
def all_kinds() -> list[str]:
    """Return the names of the corruptions of every family, in alphabetical order."""
    return sorted({kind for family in _FOLDERS for kind in _registry(family)})


@cache
def plugged_in_kinds() -> frozenset[str]:
    return frozenset(found.kind for found in _plugged_in())


@cache
def _registry(family: str) -> Mapping[str, type[Corruption]]:
    registry: dict[str, type[Corruption]] = {}
    for found in (*_built_in(family), *_plugged_in()):
        if found.family == family and registry.setdefault(found.kind, found) is not found:
            raise ScrubgymError(
                f"{found.__module__} and {registry[found.kind].__module__} "
                f"both define the corruption {found.kind!r}."
            )
    return dict(sorted(registry.items()))


def _built_in(family: str) -> Iterator[type[Corruption]]:
    package = import_module(f"scrubgym.corruptions.{_FOLDERS[family]}.kinds")
    for module in pkgutil.iter_modules(package.__path__):
        yield from _defined_in(import_module(f"{package.__name__}.{module.name}"))


def _plugged_in() -> Iterator[type[Corruption]]:
    for entry in entry_points(group=ENTRY_POINTS):
        loaded = entry.load()
        if isinstance(loaded, ModuleType):
            yield from _defined_in(loaded)
        elif _is_corruption(loaded):
            yield loaded
        else:
            raise ScrubgymError(f"The entry point {entry.value} is not a corruption or a module.")


def _defined_in(module: ModuleType) -> Iterator[type[Corruption]]:
    return (item for item in vars(module).values() if _is_corruption(item))


def _is_corruption(item: object) -> bool:
    return isclass(item) and issubclass(item, Corruption) and "kind" in vars(item)
