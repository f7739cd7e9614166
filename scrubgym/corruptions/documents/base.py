"""The three sorts of JSON corruption: of the content, of its tokens, and around the whole text."""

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
        """One of each kind of this sort."""
        return [corruption for corruption in _instances() if isinstance(corruption, cls)]


class JsonStage(IntEnum):
    """The order of mending at one place. A key is dropped only once nothing else explains it."""

    WRAPPING = 1
    LISTING = 2
    NAMING = 3
    PLACING = 4
    DROPPING = 5
    FILLING = 6
    TYPING = 7


class ContentCorruption(JsonCorruption):
    """Leaves JSON that parses, and that the schema rejects."""

    stage: ClassVar[JsonStage]

    @abstractmethod
    def corrupt(self, node: Node, rng: Stream) -> ContentFault | None:
        """A fault at this place in a clean document. It is used only if `diagnose` finds it."""

    @abstractmethod
    def diagnose(self, node: Node) -> ContentFault | None:
        """A fault of this kind, if the schema shows one here, and shows just one way to mend it."""


class SyntaxCorruption(JsonCorruption):
    """Rewrites a token, and teaches the lenient reader to see through that."""

    expects: ClassVar[tuple[Expects, ...]]
    """The points in the grammar at which the reader looks for it."""
    pattern: ClassVar[re.Pattern[str]]
    """The damaged token. It matches the empty string where the token is gone."""
    habit: ClassVar[bool] = False
    """Whoever does it once tends to do it throughout."""
    doubtful: ClassVar[bool] = False
    """In some places it can be read in two ways, so each fault is read back before it is used."""

    @abstractmethod
    def corrupt(self, token: Token, following: Token, rng: Stream) -> str | tuple[str, str] | None:
        """New text for the token, or for it and the following one. None where it does not fit."""

    @abstractmethod
    def meant(self, match: re.Match[str]) -> Iterator[tuple[str, int]]:
        """Each reading of a match: the strict JSON that it stands for, and where it ends."""


class EnvelopeCorruption(JsonCorruption):
    """Puts the whole text inside something else."""

    layer: ClassVar[int]
    """The higher, the further out."""

    @abstractmethod
    def wrap(self, text: str, rng: Stream) -> str: ...

    @abstractmethod
    def unwrap(self, text: str) -> str:
        """The text as it was, if it is not wrapped in this way."""


def json_corruptions() -> Mapping[str, type[JsonCorruption]]:
    return kinds_of(JsonCorruption)


@cache
def _instances() -> tuple[JsonCorruption, ...]:
    return tuple(kind() for kind in json_corruptions().values())
