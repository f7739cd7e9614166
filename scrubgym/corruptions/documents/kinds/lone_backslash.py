import re
from collections.abc import Iterator

from scrubgym.core.streams import Stream
from scrubgym.corruptions.documents.base import SyntaxCorruption
from scrubgym.corruptions.documents.escaping import OVERESCAPED
from scrubgym.corruptions.documents.grammar import Expects
from scrubgym.documents.values import quoted
from scrubgym.documents.writing import Token

_RAW = r'"([^"\x00-\x1f]*+)(?<!\\)"'


class LoneBackslash(SyntaxCorruption):
    """The backslashes of a path, a pattern or LaTeX are not doubled: `"C:\\data"`."""

    kind = "lone_backslash"
    witness = "an escape that JSON lacks, or `\\b` or `\\f`, which the brief rules out"
    expects = (Expects.VALUE,)
    pattern = re.compile(f"(?!{OVERESCAPED}){_RAW}")

    def corrupt(self, token: Token, following: Token, rng: Stream) -> str | None:
        if token.role != "value" or "\\" not in token.string:
            return None
        # "C:\temp" does not match, because it is a valid string that holds a tab.
        return raw if self.pattern.fullmatch(raw := f'"{token.string}"') else None

    def meant(self, match: re.Match[str]) -> Iterator[tuple[str, int]]:
        yield quoted(match[1]), match.end()
