"""Finds every corruption: the built-in ones, and those that other packages add."""

from collections.abc import Mapping
from functools import cache
from typing import ClassVar, TypeVar

from pydantic import BaseModel, ConfigDict

from scrubgym.core.entry_points import built_in, by_kind, plugged_in
from scrubgym.corruptions.kind import Kind

ENTRY_POINTS = "scrubgym.corruptions"
_FOLDERS = {"tabular": "tables", "json_repair": "documents", "warehouse": "events"}


class Corruption(Kind, BaseModel):
    """One kind of corruption. Its fields are the options that a recipe can give it."""

    model_config = ConfigDict(extra="forbid", frozen=True, defer_build=True)

    # Declared again, since type checkers would otherwise take a subclass's values for fields.
    family: ClassVar[str]
    kind: ClassVar[str]
    witness: ClassVar[str]


C = TypeVar("C", bound=Kind)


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
    return frozenset(found.kind for found in plugged_in(ENTRY_POINTS, Kind))


@cache
def _registry(family: str) -> Mapping[str, type[Kind]]:
    package = f"scrubgym.corruptions.{_FOLDERS[family]}.kinds"
    found = (*built_in(package, Kind), *plugged_in(ENTRY_POINTS, Kind))
    return by_kind((kind for kind in found if kind.family == family), "corruption")
