from scrubgym.core.streams import Stream
from scrubgym.corruptions.documents.base import ContentCorruption, JsonStage
from scrubgym.corruptions.documents.faults import Moved, Node

_WRAPPERS = ("data", "result", "response", "output", "value", "properties", "payload")


class ExtraWrapper(ContentCorruption):
    """An object or an array is wrapped in an extra object: `{"result": {...}}`."""

    kind = "extra_wrapper"
    witness = "the schema, which knows what is inside and not the wrapper"
    stage = JsonStage.WRAPPING

    def corrupt(self, node: Node, rng: Stream) -> Moved | None:
        key = rng.choice(_WRAPPERS)
        return self.diagnose(Node({key: node.value}, node.shape, node.path))

    def diagnose(self, node: Node) -> Moved | None:
        if not isinstance(node.value, dict) or len(node.value) != 1:
            return None
        ((key, inner),), shape = node.value.items(), node.shape
        rejected = shape.forbids(key) or any(name != key for name in shape.required)
        if shape.expects(key) or (node.is_object and not rejected):
            return None
        known = isinstance(inner, dict) and any(map(shape.expects, inner))
        belongs = (known or isinstance(inner, list)) and shape.takes(inner)
        return Moved(node.path, (*node.path, key)) if belongs else None
