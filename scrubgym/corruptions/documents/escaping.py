"""The base class for corruptions that put a needless backslash before a character."""

import re
from collections.abc import Iterator
from typing import ClassVar

from scrubgym.core.streams import Stream
from scrubgym.corruptions.documents.base import SyntaxCorruption
from scrubgym.corruptions.documents.grammar import CHARACTER, STRINGS
from scrubgym.documents.writing import Token

_REST = rf'''(?:{CHARACTER}|\\['_])*+"'''
OVERESCAPED = f'"{_REST}'
"""A string that is valid, or would be without its needless escapes."""
_ESCAPE = re.compile(r"\\(['_])|\\.")


def first_escaping(mark: str) -> re.Pattern[str]:
    """Return a pattern that matches a string whose first needless escape is of this mark."""
    return re.compile(rf'"{CHARACTER}*+\\{mark}{_REST}')


class NeedlessEscape(SyntaxCorruption):
    witness = "the brief, which says what the escape means"
    expects = STRINGS
    systematic = True
    mark: ClassVar[str]

    def corrupt(self, token: Token, following: Token, rng: Stream) -> str | None:
        if not isinstance(token.value, str) or self.mark not in token.value or "\\" in token.value:
            return None
        text = token.text.replace(self.mark, f"\\{self.mark}")
        return text if self.pattern.fullmatch(text) else None

    def meant(self, match: re.Match[str]) -> Iterator[tuple[str, int]]:
        yield _ESCAPE.sub(lambda found: found[1] or found[0], match[0]), match.end()
