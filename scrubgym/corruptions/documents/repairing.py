"""Puts a parsed document right by its schema, from the outside in."""

from collections.abc import Sequence
from dataclasses import dataclass

from scrubgym.corruptions.documents.base import ContentCorruption
from scrubgym.corruptions.documents.faults import ContentFault, Node
from scrubgym.documents.shapes import Shape
from scrubgym.documents.values import JsonValue, children, value_at


@dataclass(frozen=True)
class RepairedDocument:
    document: JsonValue
    faults: Sequence[tuple[str, ContentFault]]
    """Each with its kind."""


def repair(document: JsonValue, shape: Shape) -> RepairedDocument:
    """A document that satisfies its schema comes back as it is."""
    corruptions = sorted(ContentCorruption.every(), key=lambda corruption: corruption.stage)
    faults: list[tuple[str, ContentFault]] = []
    pending = [Node(document, shape)]
    for node in pending:
        for corruption in corruptions:
            while fault := corruption.diagnose(node):
                faults.append((corruption.kind, fault))
                document = fault.undo(document)
                node = Node(value_at(document, node.path), node.shape, node.path)
        pending += [node[step] for step, _ in children(node.value)]
    return RepairedDocument(document, faults)
