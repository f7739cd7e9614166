import re
from collections.abc import Iterator

from scrubgym.core.streams import Stream
from scrubgym.corruptions.documents.base import SyntaxCorruption
from scrubgym.corruptions.documents.grammar import Expects
from scrubgym.documents.values import quoted
from scrubgym.documents.writing import Token

_NAME = r"(?:[^\W\d]|\$)[\w$-]*+"


class BareKey(SyntaxCorruption):
    """Keys without quotes, as in JavaScript: `{age: 30}`."""

    kind = "bare_key"
    witness = "the colon that ends the key"
    expects = (Expects.KEY,)
    pattern = re.compile(rf"{_NAME}(?=\s*:)")
    systematic = True

    def corrupt(self, token: Token, following: Token, rng: Stream) -> str | None:
        return token.string if token.role == "key" and re.fullmatch(_NAME, token.string) else None

    def meant(self, match: re.Match[str]) -> Iterator[tuple[str, int]]:
        yield quoted(match[0]), match.end()
