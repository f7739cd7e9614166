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
        if not (keys := [key for key in node.keys if key in node.shape.declared]):
            return None
        stray = self.respell(key := rng.choice(keys), rng)
        if stray in node.value or not self.resembles(stray, key):
            return None
        return Moved((*node.path, key), (*node.path, stray))

    def diagnose(self, node: Node) -> Moved | None:
        for stray in node.strays:
            alike = [k for k in node.shape.declared if node.lacks(k) and self.resembles(stray, k)]
            if len(alike) == 1 and node.may_claim(alike[0], node, stray):
                return Moved((*node.path, alike[0]), (*node.path, stray))
        return None
