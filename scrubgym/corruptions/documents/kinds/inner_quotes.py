import re
from collections.abc import Iterator

from scrubgym.core.streams import Stream
from scrubgym.corruptions.documents.base import SyntaxCorruption
from scrubgym.corruptions.documents.grammar import CHARACTER, Expects
from scrubgym.documents.writing import Token

_PHRASE = rf'(?<=[ (])"(?=\w){CHARACTER}++(?<=[\w.!?])"'


class InnerQuotes(SyntaxCorruption):
    """Quotes inside a string are not escaped: `"The "north" gate"`."""

    kind = "inner_quotes"
    witness = "the inner quotes, which pair up around a phrase"
    expects = (Expects.VALUE,)
    pattern = re.compile(rf'"((?:{CHARACTER}*+{_PHRASE})+{CHARACTER}*+)"')
    ambiguous = True

    def corrupt(self, token: Token, following: Token, rng: Stream) -> str | None:
        if token.role != "value" or '"' not in token.string or "\\" in token.string:
            return None
        return token.text.replace('\\"', '"')

    def meant(self, match: re.Match[str]) -> Iterator[tuple[str, int]]:
        yield '"' + match[1].replace('"', '\\"') + '"', match.end()
