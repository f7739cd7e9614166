from scrubgym.core.streams import Stream
from scrubgym.corruptions.documents.base import ContentCorruption, JsonStage
from scrubgym.corruptions.documents.faults import Moved, Node


class ScalarForList(ContentCorruption):
    """A list of one item is replaced by that item: `"tags": "new"`."""

    kind = "scalar_for_list"
    witness = "the schema, which asks for an array of such items"
    stage = JsonStage.LISTING

    def corrupt(self, node: Node, rng: Stream) -> Moved | None:
        if not isinstance(node.value, list) or len(node.value) != 1:
            return None
        return self.diagnose(Node(node.value[0], node.shape, node.path))

    def diagnose(self, node: Node) -> Moved | None:
        # A null is ambiguous, because it could also mean an empty list.
        if node.value is None or "array" not in node.shape.types or node.shape.takes(node.value):
            return None
        return Moved((*node.path, 0), node.path) if node.shape[0].takes(node.value) else None
