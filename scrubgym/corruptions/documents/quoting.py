"""The base class for corruptions that replace a string's quotation marks."""

import re
from collections.abc import Iterator
from typing import ClassVar

from scrubgym.core.streams import Stream
from scrubgym.corruptions.documents.base import SyntaxCorruption
from scrubgym.corruptions.documents.grammar import STRINGS
from scrubgym.documents.writing import Token


def between(marks: str) -> re.Pattern[str]:
    """Return a pattern that matches a string between these opening and closing marks."""
    return re.compile(rf'{marks[0]}((?:[^{marks}"\\\n]|\\.)*+){marks[1]}')


class Requoting(SyntaxCorruption):
    witness = "the marks themselves, which come in pairs"
    expects = STRINGS
    systematic = True
    marks: ClassVar[str]

    def corrupt(self, token: Token, following: Token, rng: Stream) -> str | None:
        if not isinstance(token.value, str) or any(mark in token.value for mark in self.marks):
            return None
        return self.marks[0] + token.text[1:-1] + self.marks[1]

    def meant(self, match: re.Match[str]) -> Iterator[tuple[str, int]]:
        yield f'"{match[1]}"', match.end()
