"""Repairs a parsed document from its schema, outermost values first."""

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
    """The faults that were repaired, each with its kind."""


def repair(document: JsonValue, shape: Shape) -> RepairedDocument:
    """Repair every fault that can be diagnosed. A valid document is returned unchanged."""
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
