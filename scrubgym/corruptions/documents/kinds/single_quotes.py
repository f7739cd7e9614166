import re
from collections.abc import Iterator

from scrubgym.core.streams import Stream
from scrubgym.corruptions.documents.base import SyntaxCorruption
from scrubgym.corruptions.documents.grammar import STRINGS
from scrubgym.documents.writing import Token

_TO_SINGLE = {'\\"': '"', "'": "\\'"}
_TO_DOUBLE = {single: double for double, single in _TO_SINGLE.items()}


class SingleQuotes(SyntaxCorruption):
    """Strings in single quotes, as Python prints them: `{'city': 'Oslo'}`."""

    kind = "single_quotes"
    witness = "the marks themselves, which come in pairs"
    expects = STRINGS
    pattern = re.compile(r"'((?:[^'\\\n]|\\.)*+)'")
    systematic = True

    def corrupt(self, token: Token, following: Token, rng: Stream) -> str | None:
        if not isinstance(token.value, str):
            return None
        return f"'{_reescaped(token.text[1:-1], _TO_SINGLE)}'"

    def meant(self, match: re.Match[str]) -> Iterator[tuple[str, int]]:
        yield f'"{_reescaped(match[1], _TO_DOUBLE)}"', match.end()


def _reescaped(body: str, changes: dict[str, str]) -> str:
    return re.sub(r"""\\.|['"]""", lambda found: changes.get(found[0], found[0]), body)
