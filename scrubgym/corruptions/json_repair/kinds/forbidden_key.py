from decimal import Decimal

from scrubgym.corruptions.json_repair.base import ContentCorruption, Stage
from scrubgym.corruptions.json_repair.faults import Changed, Node
from scrubgym.model.json_repair.values import ABSENT, Value
from scrubgym.model.streams import Stream

_EXTRAS: dict[str, Value] = {
    "_comment": "generated automatically",
    "confidence": Decimal("0.92"),
    "reasoning": "Taken from the request.",
    "__typename": "Object",
    "additionalProperties": False,
    "debug_info": None,
}


class ForbiddenKey(ContentCorruption):
    """A member that nobody asked for: `"confidence": 0.92`."""

    kind = "forbidden_key"
    witness = "the schema's `additionalProperties: false`"
    stage = Stage.DROPPING
    repair = "drop"

    def spoil(self, node: Node, rng: Stream) -> Changed | None:
        key = rng.choice(list(_EXTRAS))
        if not (node.keys and node.shape.forbids(key)):
            return None
        return Changed((*node.path, key), ABSENT, _EXTRAS[key])

    def diagnose(self, node: Node) -> Changed | None:
        forbidden = (key for key in node.keys if node.shape.forbids(key))
        return next((node[key].changed_from(ABSENT) for key in forbidden), None)
