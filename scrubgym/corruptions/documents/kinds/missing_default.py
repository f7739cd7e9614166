from scrubgym.core.streams import Stream
from scrubgym.corruptions.documents.base import ContentCorruption, JsonStage
from scrubgym.corruptions.documents.faults import Changed, Node
from scrubgym.documents.values import ABSENT, canonical


class MissingDefault(ContentCorruption):
    """A required member is missing, and its schema has a `const` or a `default`."""

    kind = "missing_default"
    witness = "that `const` or `default`"
    stage = JsonStage.FILLING

    def corrupt(self, node: Node, rng: Stream) -> Changed | None:
        members = [node[key] for key in _fillable(node) if len(node.value) > 1]
        usual = [m for m in members if canonical(m.value) == canonical(m.shape.default)]
        return rng.choice(usual).changed_to(ABSENT) if usual else None

    def diagnose(self, node: Node) -> Changed | None:
        for key in _fillable(node):
            if key not in node.value:
                return Changed((*node.path, key), node.shape[key].default, ABSENT)
        return None


def _fillable(node: Node) -> list[str]:
    required = node.shape.required if node.is_object else ()
    return [key for key in required if node.shape[key].default is not ABSENT]
