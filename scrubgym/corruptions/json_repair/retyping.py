"""What all corruptions of a scalar's type share."""

from abc import abstractmethod

from scrubgym.corruptions.json_repair.base import ContentCorruption, Stage
from scrubgym.corruptions.json_repair.faults import Changed, Node
from scrubgym.model.json_repair.values import Value
from scrubgym.model.streams import Stream


class Retyping(ContentCorruption):
    """Both conversions give None for a value that is not of their form."""

    witness = "the schema's `type`"
    stage = Stage.TYPING

    @abstractmethod
    def mistype(self, value: Value) -> Value: ...

    @abstractmethod
    def restore(self, value: Value) -> Value: ...

    def spoil(self, node: Node, rng: Stream) -> Changed | None:
        dirty = self.mistype(node.value)
        return None if dirty is None or node.shape.takes(dirty) else node.changed_to(dirty)

    def diagnose(self, node: Node) -> Changed | None:
        clean = None if node.shape.takes(node.value) else self.restore(node.value)
        return None if clean is None or not node.shape.takes(clean) else node.changed_from(clean)
