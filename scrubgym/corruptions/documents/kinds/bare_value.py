import re
from collections.abc import Iterator

from scrubgym.core.streams import Stream
from scrubgym.corruptions.documents.base import SyntaxCorruption
from scrubgym.corruptions.documents.grammar import Expects
from scrubgym.documents.strict import NUMBER
from scrubgym.documents.values import quoted
from scrubgym.documents.writing import Token

_WORDS = r"\w[\w.@+/-]*+(?: \w[\w.@+/-]*+)*+"
_LITERALS = ("true", "false", "null", "none", "nan", "undefined", "infinity")


class BareValue(SyntaxCorruption):
    """A string without quotes: `{"city": Oslo}`."""

    kind = "bare_value"
    witness = "the comma or the closer that ends the value"
    expects = (Expects.VALUE,)
    pattern = re.compile(rf"{_WORDS}(?=\s*(?:[,}}\]]|\Z))")
    ambiguous = True

    def corrupt(self, token: Token, following: Token, rng: Stream) -> str | None:
        return token.string if token.role == "value" and _is_only_text(token.string) else None

    def meant(self, match: re.Match[str]) -> Iterator[tuple[str, int]]:
        if _is_only_text(match[0]):
            yield quoted(match[0]), match.end()


def _is_only_text(words: str) -> bool:
    """Whether these words could be nothing but a string."""
    first = words.partition(" ")[0]  # `[null null]` lacks a comma, not quotes.
    is_literal = NUMBER.fullmatch(first) or first.lower() in _LITERALS
    return not is_literal and re.fullmatch(_WORDS, words) is not None
