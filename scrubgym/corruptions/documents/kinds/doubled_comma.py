import re
from collections.abc import Iterator

from scrubgym.core.streams import Stream
from scrubgym.corruptions.documents.base import SyntaxCorruption
from scrubgym.corruptions.documents.grammar import Expects
from scrubgym.documents.writing import Token


class DoubledComma(SyntaxCorruption):
    """Two commas in a row: `[1,, 2]`."""

    kind = "doubled_comma"
    witness = "the brief, which says that nothing has been cut"
    expects = (Expects.COMMA,)
    pattern = re.compile(r",(?=\s*,)")

    def corrupt(self, token: Token, following: Token, rng: Stream) -> str | None:
        return ",," if token.role == "comma" else None

    def meant(self, match: re.Match[str]) -> Iterator[tuple[str, int]]:
        yield "", match.end()
