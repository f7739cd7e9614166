"""The base class for corruptions that misspell a key."""

from abc import abstractmethod

from scrubgym.core.streams import Stream
from scrubgym.corruptions.documents.base import ContentCorruption, JsonStage
from scrubgym.corruptions.documents.faults import Moved, Node


class Renaming(ContentCorruption):
    stage = JsonStage.NAMING

    @abstractmethod
    def respell(self, key: str, rng: Stream) -> str: ...

    @abstractmethod
    def resembles(self, stray: str, key: str) -> bool: ...

    def corrupt(self, node: Node, rng: Stream) -> Moved | None:
        shape = node.shape
        for key in rng.sample(node.keys, len(node.keys)):
            stray = self.respell(key, rng)
            shows = key in shape.declared and (key in shape.required or shape.forbids(stray))
            if shows and stray not in node.value and self.resembles(stray, key):
                return Moved((*node.path, key), (*node.path, stray))
        return None

    def diagnose(self, node: Node) -> Moved | None:
        for stray in node.strays:
            alike = [k for k in node.shape.declared if node.lacks(k) and self.resembles(stray, k)]
            if len(alike) == 1 and node.may_claim(alike[0], node, stray):
                return Moved((*node.path, alike[0]), (*node.path, stray))
        return None
