from scrubgym.corruptions.json_repair.base import ContentCorruption, Stage
from scrubgym.corruptions.json_repair.faults import Changed, Node
from scrubgym.model.json_repair.values import ABSENT, canonical
from scrubgym.model.streams import Stream


class MissingDefault(ContentCorruption):
    """A required member is missing, and its schema has a `const` or a `default`."""

    kind = "missing_default"
    witness = "that `const` or `default`"
    stage = Stage.FILLING

    def spoil(self, node: Node, rng: Stream) -> Changed | None:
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
