from scrubgym.core.streams import Stream
from scrubgym.corruptions.documents.base import ContentCorruption, JsonStage
from scrubgym.corruptions.documents.faults import Changed, Node


class EnumCase(ContentCorruption):
    """A label in the wrong case: `"16gb"` for `"16GB"`."""

    kind = "enum_case"
    witness = "the schema's `enum` or `const`"
    stage = JsonStage.TYPING

    def corrupt(self, node: Node, rng: Stream) -> Changed | None:
        if not (isinstance(label := node.value, str) and (labels := node.shape.labels)):
            return None
        others = [x for x in (label.upper(), label.lower(), label.title()) if x not in labels]
        return node.changed_to(rng.choice(others)) if others else None

    def diagnose(self, node: Node) -> Changed | None:
        labels = node.shape.labels
        if not (isinstance(node.value, str) and labels) or node.value in labels:
            return None
        alike = [label for label in labels if label.casefold() == node.value.casefold()]
        return node.changed_from(alike[0]) if len(alike) == 1 else None
