import re
from collections.abc import Iterator

from scrubgym.core.streams import Stream
from scrubgym.corruptions.documents.base import SyntaxCorruption
from scrubgym.corruptions.documents.grammar import CHARACTER, Expects
from scrubgym.documents.writing import Token


class RawNewline(SyntaxCorruption):
    """A line break inside a string, where `\\n` should be."""

    kind = "raw_newline"
    witness = "the closing quote on a later line"
    expects = (Expects.VALUE,)
    pattern = re.compile(rf'"{CHARACTER}*+(?:\n{CHARACTER}*+)++"')

    def corrupt(self, token: Token, following: Token, rng: Stream) -> str | None:
        if token.role != "value" or "\n" not in token.string or "\\" in token.string:
            return None
        return token.text.replace("\\n", "\n")

    def meant(self, match: re.Match[str]) -> Iterator[tuple[str, int]]:
        yield match[0].replace("\n", "\\n"), match.end()
