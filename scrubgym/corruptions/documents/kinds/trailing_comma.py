import re
from collections.abc import Iterator

from scrubgym.core.streams import Stream
from scrubgym.corruptions.documents.base import SyntaxCorruption
from scrubgym.corruptions.documents.grammar import Expects
from scrubgym.documents.writing import Token


class TrailingComma(SyntaxCorruption):
    """A comma after the last member or item: `[1, 2,]`."""

    kind = "trailing_comma"
    witness = "the closer that follows it"
    expects = (Expects.COMMA,)
    pattern = re.compile(r",(?=\s*[}\]])")

    def corrupt(self, token: Token, following: Token, rng: Stream) -> str | None:
        return f"{token.text}," if following.role == "close" and token.role != "open" else None

    def meant(self, match: re.Match[str]) -> Iterator[tuple[str, int]]:
        yield "", match.end()
