from collections.abc import Iterator

from scrubgym.core.streams import Stream
from scrubgym.corruptions.documents.base import ContentCorruption, JsonStage
from scrubgym.corruptions.documents.faults import Moved, Node


class WrongLevel(ContentCorruption):
    """A member is one level too high or too low."""

    kind = "wrong_level"
    witness = "the one neighbouring object that declares the key and lacks it"
    stage = JsonStage.PLACING

    def corrupt(self, node: Node, rng: Stream) -> Moved | None:
        moves = [
            Moved((*home.path, key), (*holder.path, key))
            for home, holder in _neighbours(node)
            for key in home.keys
            if len(home.value) > 1 and key in home.shape.declared
            if key not in holder.value and not holder.shape.expects(key)
            if not isinstance(home.value[key], dict)
        ]
        return rng.choice(moves) if moves else None

    def diagnose(self, node: Node) -> Moved | None:
        moves = [
            Moved((*home.path, key), (*holder.path, key))
            for home, holder in _neighbours(node)
            for key in holder.strays
            if home.may_claim(key, holder, key)
        ]
        strays = [move.wrong_path for move in moves]
        return next((move for move in moves if strays.count(move.wrong_path) == 1), None)


def _neighbours(node: Node) -> Iterator[tuple[Node, Node]]:
    """Yield the object paired with each object directly inside it, in both orders."""
    for key in node.keys:
        if isinstance(node.value[key], dict) and key not in node.strays and node[key].is_object:
            yield node, node[key]
            yield node[key], node
