"""Injects faults into a document and then its text, only where the repair is unambiguous."""

from collections.abc import Iterator, Mapping, Sequence
from itertools import islice

from scrubgym.core.streams import Stream
from scrubgym.corruptions.documents.base import (
    ContentCorruption,
    EnvelopeCorruption,
    SyntaxCorruption,
)
from scrubgym.corruptions.documents.entries import SYNTAX, FaultRecord
from scrubgym.corruptions.documents.faults import ContentFault, Node
from scrubgym.corruptions.documents.reading import read
from scrubgym.corruptions.documents.repairing import repair
from scrubgym.documents.shapes import Shape
from scrubgym.documents.values import JsonValue, canonical, place_of
from scrubgym.documents.writing import JsonLayout, tokens_of
from scrubgym.errors import UnreadableError

_MAX_TRIALS = 30
"""The number of sites to try for one kind. Each trial costs a pass over the whole document."""
_CLEARANCE = 2
"""The number of tokens left intact on each side of a fault, to show where it starts and ends."""


def _quota(sites: int, count: int, rate: float | None) -> int:
    return count if rate is None else max(1, round(rate * sites))


class ContentDamage:
    def __init__(self, clean: JsonValue, shape: Shape) -> None:
        self.document = clean
        self.faults: list[tuple[str, ContentFault]] = []
        self._root, self._answer = Node(clean, shape), canonical(clean)
        self._nodes = list(self._root.walk())

    def inject(
        self, corruption: ContentCorruption, rng: Stream, count: int, rate: float | None = None
    ) -> bool:
        """Inject up to `count` faults, or `rate` of the possible ones. Return whether any were."""
        sites = [fault for node in self._nodes if (fault := corruption.corrupt(node, rng))]
        rng.shuffle(sites)
        injected = (fault for fault in sites[:_MAX_TRIALS] if self._try(corruption.kind, fault))
        return bool(list(islice(injected, _quota(len(sites), count, rate))))

    def _try(self, kind: str, fault: ContentFault) -> bool:
        if any(fault.claims & other.claims for _, other in self.faults):
            return False
        faults, document = [*self.faults, (kind, fault)], self._root.value
        # The deepest go first, so that each fault's path in the clean document is still valid.
        for _, each in sorted(faults, key=lambda pair: -len(pair[1].path)):
            document = each.do(document)
        if canonical(repair(document, self._root.shape).document) != self._answer:
            return False
        self.faults, self.document = faults, document
        return True


class TextDamage:
    def __init__(self, document: JsonValue, shape: Shape, layout: JsonLayout) -> None:
        self.records: list[FaultRecord] = []
        self._meant, self._shape = canonical(document), shape
        self._tokens = tokens_of(document, layout)
        self._edits: dict[int, str] = {}
        self._taken: set[int] = set()

    def has_room_for(self, corruption: SyntaxCorruption, rng: Stream) -> bool:
        return any(self._sites(corruption, rng))

    def inject(
        self, corruption: SyntaxCorruption, rng: Stream, count: int, rate: float | None = None
    ) -> bool:
        """Inject up to `count` faults, or `rate` of the possible ones. Return whether any were."""
        sites = list(self._sites(corruption, rng))
        rng.shuffle(sites)
        tried = sites[:_MAX_TRIALS] if corruption.ambiguous else sites
        injected = (edits for edits in tried if self._try(corruption, edits))
        return bool(list(islice(injected, _quota(len(sites), count, rate))))

    def finish(self, envelopes: Sequence[EnvelopeCorruption], rng: Stream) -> str:
        text = self._text(self._edits)
        for envelope in sorted(envelopes, key=lambda envelope: envelope.layer):
            text = envelope.wrap(text, rng)
            self.records.append((envelope.kind, SYNTAX, place_of(()), None, None))
        return text

    def _sites(self, corruption: SyntaxCorruption, rng: Stream) -> Iterator[dict[int, str]]:
        for at, token in enumerate(self._tokens[:-1]):
            if (corrupted := corruption.corrupt(token, self._tokens[at + 1], rng)) is not None:
                yield dict(enumerate([corrupted] if isinstance(corrupted, str) else corrupted, at))

    def _try(self, corruption: SyntaxCorruption, edits: dict[int, str]) -> bool:
        if not self._taken.isdisjoint(edits):
            return False
        if corruption.ambiguous and not self._reads_back(self._edits | edits):
            return False
        clearance = 0 if corruption.systematic else _CLEARANCE
        self._taken.update(range(min(edits) - clearance, max(edits) + clearance + 1))
        self._edits |= edits
        clean, dirty = "".join(self._tokens[at].text for at in edits), "".join(edits.values())
        place = place_of(self._tokens[min(edits)].path)
        self.records.append((corruption.kind, SYNTAX, place, clean, dirty))
        return True

    def _reads_back(self, edits: Mapping[int, str]) -> bool:
        try:
            return canonical(read(self._text(edits), self._shape).document) == self._meant
        except UnreadableError:
            return False

    def _text(self, edits: Mapping[int, str]) -> str:
        """Return the text with these edits. A deleted token loses its leading whitespace too."""
        texts = (edits.get(at, token.text) for at, token in enumerate(self._tokens))
        return "".join(t.lead + text for t, text in zip(self._tokens, texts, strict=True) if text)
