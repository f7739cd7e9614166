from scrubgym.corruptions.json_repair.base import ContentCorruption, Stage
from scrubgym.corruptions.json_repair.faults import Moved, Node
from scrubgym.model.streams import Stream


class ScalarForList(ContentCorruption):
    """A list's only item stands in for the list: `"tags": "new"`."""

    kind = "scalar_for_list"
    witness = "the schema, which asks for an array of such items"
    stage = Stage.LISTING

    def spoil(self, node: Node, rng: Stream) -> Moved | None:
        if not isinstance(node.value, list) or len(node.value) != 1:
            return None
        return self.diagnose(Node(node.value[0], node.shape, node.path))

    def diagnose(self, node: Node) -> Moved | None:
        # A null could as well mean an empty list.
        if node.value is None or "array" not in node.shape.types or node.shape.takes(node.value):
            return None
        return Moved((*node.path, 0), node.path) if node.shape[0].takes(node.value) else None
