import re
from collections.abc import Iterator

from scrubgym.core.streams import Stream
from scrubgym.corruptions.documents.base import SyntaxCorruption
from scrubgym.corruptions.documents.grammar import Expects
from scrubgym.documents.writing import Token


class MissingColon(SyntaxCorruption):
    """No colon after a key: `{"age" 30}`."""

    kind = "missing_colon"
    witness = "the grammar, in which only a colon can follow a key"
    expects = (Expects.COLON,)
    pattern = re.compile(r"(?!:)")

    def corrupt(self, token: Token, following: Token, rng: Stream) -> str | None:
        if token.role != "colon":
            return None
        return "" if following.lead else " "

    def meant(self, match: re.Match[str]) -> Iterator[tuple[str, int]]:
        yield ":", match.end()
