"""Base classes for JSON corruptions, which change the content, a token or the surrounding text."""

import re
from abc import abstractmethod
from collections.abc import Iterator, Mapping
from enum import IntEnum
from functools import cache
from typing import ClassVar, Self

from scrubgym.core.ledger import Repair
from scrubgym.core.streams import Stream
from scrubgym.corruptions.documents.faults import ContentFault, Node
from scrubgym.corruptions.documents.grammar import Expects
from scrubgym.corruptions.registry import Corruption, kinds_of
from scrubgym.documents.writing import Token


class JsonCorruption(Corruption):
    family = "json_repair"
    repair: ClassVar[Repair] = "restore"

    @classmethod
    def every(cls) -> list[Self]:
        """Return one instance of each registered subclass of this class."""
        return [corruption for corruption in _instances() if isinstance(corruption, cls)]


class JsonStage(IntEnum):
    """The order of repairs at one node. A key is dropped only if no earlier stage explains it."""

    WRAPPING = 1
    LISTING = 2
    NAMING = 3
    PLACING = 4
    DROPPING = 5
    FILLING = 6
    TYPING = 7


class ContentCorruption(JsonCorruption):
    """A corruption whose result still parses as JSON but fails the schema."""

    stage: ClassVar[JsonStage]

    @abstractmethod
    def corrupt(self, node: Node, rng: Stream) -> ContentFault | None:
        """Propose a fault at this node of a clean document.

        It is used only if `diagnose` finds it.
        """

    @abstractmethod
    def diagnose(self, node: Node) -> ContentFault | None:
        """Return a fault of this kind if the schema shows one here and allows only one repair."""


class SyntaxCorruption(JsonCorruption):
    """A corruption that rewrites a token, and tells the lenient parser how to repair it."""

    expects: ClassVar[tuple[Expects, ...]]
    """The points in the grammar at which the parser looks for this fault."""
    pattern: ClassVar[re.Pattern[str]]
    """The pattern of the corrupted token. It matches the empty string if the token was deleted."""
    systematic: ClassVar[bool] = False
    """Whether a writer who makes this error once tends to make it throughout the document."""
    ambiguous: ClassVar[bool] = False
    """Whether the result can be ambiguous, so that each fault must be parsed back before use."""

    @abstractmethod
    def corrupt(self, token: Token, following: Token, rng: Stream) -> str | tuple[str, str] | None:
        """Return new text for the token, or for it and the next.

        Return None if it does not apply.
        """

    @abstractmethod
    def meant(self, match: re.Match[str]) -> Iterator[tuple[str, int]]:
        """Yield each interpretation of a match, as strict JSON and the offset at which it ends."""


class EnvelopeCorruption(JsonCorruption):
    """A corruption that wraps the whole text in something else, such as a code fence."""

    layer: ClassVar[int]
    """The nesting order. An envelope with a higher layer is applied further out."""

    @abstractmethod
    def wrap(self, text: str, rng: Stream) -> str: ...

    @abstractmethod
    def unwrap(self, text: str) -> str:
        """Remove this envelope. A text that does not have it is returned unchanged."""


def json_corruptions() -> Mapping[str, type[JsonCorruption]]:
    return kinds_of(JsonCorruption)


@cache
def _instances() -> tuple[JsonCorruption, ...]:
    return tuple(kind() for kind in json_corruptions().values())
