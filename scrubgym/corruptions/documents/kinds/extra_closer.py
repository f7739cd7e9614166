import re
from collections.abc import Iterator

from scrubgym.core.streams import Stream
from scrubgym.corruptions.documents.base import SyntaxCorruption
from scrubgym.corruptions.documents.grammar import Expects
from scrubgym.documents.writing import Token


class ExtraCloser(SyntaxCorruption):
    """An object or an array is closed twice: `{"a": [1]]}`."""

    kind = "extra_closer"
    witness = "the other brackets, and the level at which the schema has the keys that follow"
    expects = (Expects.COMMA, Expects.END)
    pattern = re.compile(r"[}\]]")
    ambiguous = True

    def corrupt(self, token: Token, following: Token, rng: Stream) -> str | None:
        return token.text * 2 if token.role == "close" else None

    def meant(self, match: re.Match[str]) -> Iterator[tuple[str, int]]:
        yield "", match.end()
