"""The base class for corruptions that change a scalar's type."""

from abc import abstractmethod

from scrubgym.core.streams import Stream
from scrubgym.corruptions.documents.base import ContentCorruption, JsonStage
from scrubgym.corruptions.documents.faults import Changed, Node
from scrubgym.documents.values import JsonValue


class Retyping(ContentCorruption):
    """Changes a scalar's type. `mistype` and `restore` return None where they do not apply."""

    witness = "the schema's `type`"
    stage = JsonStage.TYPING

    @abstractmethod
    def mistype(self, value: JsonValue) -> JsonValue: ...

    @abstractmethod
    def restore(self, value: JsonValue) -> JsonValue: ...

    def corrupt(self, node: Node, rng: Stream) -> Changed | None:
        dirty = self.mistype(node.value)
        return None if dirty is None or node.shape.takes(dirty) else node.changed_to(dirty)

    def diagnose(self, node: Node) -> Changed | None:
        clean = None if node.shape.takes(node.value) else self.restore(node.value)
        return None if clean is None or not node.shape.takes(clean) else node.changed_from(clean)
