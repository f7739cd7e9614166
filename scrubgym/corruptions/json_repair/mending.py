"""Puts a parsed document right by its schema, from the outside in."""

from collections.abc import Sequence
from dataclasses import dataclass

from scrubgym.corruptions.json_repair.base import ContentCorruption
from scrubgym.corruptions.json_repair.faults import Fault, Node
from scrubgym.model.json_repair.shapes import Shape
from scrubgym.model.json_repair.values import Value, children, value_at


@dataclass(frozen=True)
class Mended:
    document: Value
    faults: Sequence[tuple[str, Fault]]
    """Each with its kind."""


def mend(document: Value, shape: Shape) -> Mended:
    """A document that satisfies its schema comes back as it is."""
    corruptions = sorted(ContentCorruption.every(), key=lambda corruption: corruption.stage)
    faults: list[tuple[str, Fault]] = []
    pending = [Node(document, shape)]
    for node in pending:
        for corruption in corruptions:
            while fault := corruption.diagnose(node):
                faults.append((corruption.kind, fault))
                document = fault.undo(document)
                node = Node(value_at(document, node.path), node.shape, node.path)
        pending += [node[step] for step, _ in children(node.value)]
    return Mended(document, faults)
