from decimal import Decimal

from scrubgym.core.streams import Stream
from scrubgym.corruptions.documents.base import ContentCorruption, JsonStage
from scrubgym.corruptions.documents.faults import Changed, Node
from scrubgym.documents.values import ABSENT, JsonValue

_EXTRAS: dict[str, JsonValue] = {
    "_comment": "generated automatically",
    "confidence": Decimal("0.92"),
    "reasoning": "Taken from the request.",
    "__typename": "Object",
    "additionalProperties": False,
    "debug_info": None,
}


class ForbiddenKey(ContentCorruption):
    """An extra member that the schema forbids: `"confidence": 0.92`."""

    kind = "forbidden_key"
    witness = "the schema's `additionalProperties: false`"
    stage = JsonStage.DROPPING
    repair = "drop"

    def corrupt(self, node: Node, rng: Stream) -> Changed | None:
        key = rng.choice(list(_EXTRAS))
        if not (node.keys and node.shape.forbids(key)):
            return None
        return Changed((*node.path, key), ABSENT, _EXTRAS[key])

    def diagnose(self, node: Node) -> Changed | None:
        forbidden = (key for key in node.keys if node.shape.forbids(key))
        return next((node[key].changed_from(ABSENT) for key in forbidden), None)
