"""What all corruptions of a key's spelling share."""

from abc import abstractmethod

from scrubgym.corruptions.json_repair.base import ContentCorruption, Stage
from scrubgym.corruptions.json_repair.faults import Moved, Node
from scrubgym.model.streams import Stream


class Renaming(ContentCorruption):
    stage = Stage.NAMING

    @abstractmethod
    def respell(self, key: str, rng: Stream) -> str: ...

    @abstractmethod
    def resembles(self, stray: str, key: str) -> bool: ...

    def spoil(self, node: Node, rng: Stream) -> Moved | None:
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
