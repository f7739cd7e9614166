import re
from collections.abc import Iterator

from scrubgym.core.streams import Stream
from scrubgym.corruptions.documents.base import SyntaxCorruption
from scrubgym.corruptions.documents.grammar import Expects
from scrubgym.documents.writing import Token


class MissingComma(SyntaxCorruption):
    """No comma between two members or items: `[1 2]`."""

    kind = "missing_comma"
    witness = "the end of one value and the start of the next"
    expects = (Expects.COMMA,)
    pattern = re.compile(r"(?<=\s)(?=[^,}\]])")

    def corrupt(self, token: Token, following: Token, rng: Stream) -> str | None:
        if token.role != "comma":
            return None
        return "" if following.lead else " "

    def meant(self, match: re.Match[str]) -> Iterator[tuple[str, int]]:
        yield ",", match.end()
