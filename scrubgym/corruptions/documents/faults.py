"""Faults in a document's content. Their paths are those of the clean document."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

from scrubgym.documents.shapes import Shape
from scrubgym.documents.values import JsonValue, Path, PathStep, children, moved, put


@dataclass(frozen=True)
class Changed:
    """A fault that replaces the value at `path`. Either value may be ABSENT."""

    path: Path
    clean: JsonValue
    dirty: JsonValue

    @property
    def claims(self) -> set[Path]:
        """The paths that no other fault may share."""
        return {self.path}

    def do(self, document: JsonValue) -> JsonValue:
        return put(document, self.path, self.dirty)

    def undo(self, document: JsonValue) -> JsonValue:
        return put(document, self.path, self.clean)


@dataclass(frozen=True)
class Moved:
    """A fault that moves the value that belongs at `path` to `wrong_path`."""

    path: Path
    wrong_path: Path

    @property
    def claims(self) -> set[Path]:
        return {self.path, self.wrong_path, self.wrong_path[: len(self.path)]}

    def do(self, document: JsonValue) -> JsonValue:
        return moved(document, self.path, self.wrong_path)

    def undo(self, document: JsonValue) -> JsonValue:
        return moved(document, self.wrong_path, self.path)


ContentFault = Changed | Moved


@dataclass(frozen=True)
class Node:
    """A value in a document, with its path and the shape that the schema gives that path."""

    value: JsonValue
    shape: Shape
    path: Path = ()

    def __getitem__(self, step: PathStep) -> "Node":
        return Node(self.value[step], self.shape[step], (*self.path, step))

    def walk(self) -> Iterator["Node"]:
        yield self
        for step, _ in children(self.value):
            yield from self[step].walk()

    @property
    def is_object(self) -> bool:
        """Whether the value is an object and the schema allows an object here."""
        return isinstance(self.value, dict) and "object" in self.shape.types

    @property
    def keys(self) -> list[str]:
        return list(self.value) if self.is_object else []

    @cached_property
    def strays(self) -> list[str]:
        """The object's keys that the schema does not provide for."""
        return [key for key in self.keys if not self.shape.expects(key)]

    def lacks(self, key: str) -> bool:
        return self.is_object and key in self.shape.declared and key not in self.value

    def may_claim(self, key: str, holder: "Node", stray: str) -> bool:
        """Whether the key `stray` of `holder` could be this object's missing `key`.

        That is so only if the schema requires `key` or forbids `stray`.
        """
        return self.lacks(key) and (key in self.shape.required or holder.shape.forbids(stray))

    def changed_to(self, dirty: JsonValue) -> Changed:
        return Changed(self.path, self.value, dirty)

    def changed_from(self, clean: JsonValue) -> Changed:
        return Changed(self.path, clean, self.value)
