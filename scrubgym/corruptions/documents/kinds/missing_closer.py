import re
from collections.abc import Iterator

from scrubgym.core.streams import Stream
from scrubgym.corruptions.documents.base import SyntaxCorruption
from scrubgym.corruptions.documents.grammar import Expects
from scrubgym.documents.writing import Token


class MissingCloser(SyntaxCorruption):
    """An object or an array is never closed: `{"a": [1, 2}`."""

    kind = "missing_closer"
    witness = "the other brackets, and the level at which the schema has the keys that follow"
    expects = (Expects.COMMA,)
    pattern = re.compile(r"(?=[,}\]]|\Z)")
    ambiguous = True

    def corrupt(self, token: Token, following: Token, rng: Stream) -> str | None:
        return "" if token.role == "close" else None

    def meant(self, match: re.Match[str]) -> Iterator[tuple[str, int]]:
        yield "}", match.end()
        yield "]", match.end()
