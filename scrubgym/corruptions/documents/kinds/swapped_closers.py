import re
from collections.abc import Iterator

from scrubgym.core.streams import Stream
from scrubgym.corruptions.documents.base import SyntaxCorruption
from scrubgym.corruptions.documents.grammar import Expects
from scrubgym.documents.writing import Token


class SwappedClosers(SyntaxCorruption):
    """Two closers in the wrong order: `[{"a": 1]}`."""

    kind = "swapped_closers"
    witness = "the order of the openers"
    expects = (Expects.COMMA,)
    pattern = re.compile(r"\]\s*}|}\s*\]")
    ambiguous = True

    def corrupt(self, token: Token, following: Token, rng: Stream) -> tuple[str, str] | None:
        return (following.text, token.text) if {token.text, following.text} == {"}", "]"} else None

    def meant(self, match: re.Match[str]) -> Iterator[tuple[str, int]]:
        yield match[0][-1] + match[0][0], match.end()
