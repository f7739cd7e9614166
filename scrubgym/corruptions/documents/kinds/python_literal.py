import re
from collections.abc import Iterator

from scrubgym.core.streams import Stream
from scrubgym.corruptions.documents.base import SyntaxCorruption
from scrubgym.corruptions.documents.grammar import Expects
from scrubgym.documents.writing import Token

_IN_JSON = {"True": "true", "False": "false", "None": "null"}


class PythonLiteral(SyntaxCorruption):
    """Python's `True`, `False` and `None`."""

    kind = "python_literal"
    witness = "the word itself"
    expects = (Expects.VALUE,)
    pattern = re.compile(rf"(?:{'|'.join(_IN_JSON)})\b")
    systematic = True

    def corrupt(self, token: Token, following: Token, rng: Stream) -> str | None:
        return repr(token.value) if token.text in _IN_JSON.values() else None

    def meant(self, match: re.Match[str]) -> Iterator[tuple[str, int]]:
        yield _IN_JSON[match[0]], match.end()
