"""Finds the classes of one kind of plug-in: the built-in ones, and those of other packages."""

import pkgutil
from collections.abc import Iterable, Iterator
from importlib import import_module
from importlib.metadata import entry_points
from inspect import isclass
from types import ModuleType
from typing import Any

from scrubgym.errors import ScrubgymError


def built_in(package: str, base: type) -> Iterator[Any]:
    """Return the subclasses of `base` that set a `kind`, in every module of a package."""
    for module in pkgutil.iter_modules(import_module(package).__path__):
        yield from _defined_in(import_module(f"{package}.{module.name}"), base)


def plugged_in(group: str, base: type) -> Iterator[Any]:
    """Return the same for an entry point group, whose entries each name a module or one class."""
    for entry in entry_points(group=group):
        loaded = entry.load()
        if isinstance(loaded, ModuleType):
            yield from _defined_in(loaded, base)
        elif _has_kind(loaded, base):
            yield loaded
        else:
            noun = group.rpartition(".")[2].removesuffix("s")
            raise ScrubgymError(f"The entry point {entry.value} is not a {noun} or a module.")


def by_kind(classes: Iterable[Any], noun: str) -> dict[str, Any]:
    """Return the classes in alphabetical order of their kinds. Two of one kind are an error."""
    registry: dict[str, Any] = {}
    for found in classes:
        if registry.setdefault(found.kind, found) is not found:
            raise ScrubgymError(
                f"{found.__module__} and {registry[found.kind].__module__} "
                f"both define the {noun} {found.kind!r}."
            )
    return dict(sorted(registry.items()))


def _defined_in(module: ModuleType, base: type) -> Iterator[Any]:
    return (item for item in vars(module).values() if _has_kind(item, base))


def _has_kind(item: object, base: type) -> bool:
    return isclass(item) and issubclass(item, base) and "kind" in vars(item)
