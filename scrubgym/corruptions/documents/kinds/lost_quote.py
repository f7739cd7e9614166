import re
from collections.abc import Iterator

from scrubgym.core.streams import Stream
from scrubgym.corruptions.documents.base import SyntaxCorruption
from scrubgym.corruptions.documents.grammar import STRINGS
from scrubgym.documents.values import quoted
from scrubgym.documents.writing import Token

_RUN = r"""[^\s"'“＂{}\[\]\\,:][^"{}\[\]\\\n]*+"""
_MORE_THAN_A_STRING = re.compile(r""",[^,]*:|[,:]\s*['“＂]|\s(?://|/\*|#)|[\s,:]$""")
_CLOSING_QUOTE = re.compile(r"""["']""")
_DELIMITER = re.compile(r"(?<!\s)(?=\s*(?:[,:}\]\n]|\Z))")


class LostQuote(SyntaxCorruption):
    """A string has lost its opening or its closing quote: `{"leaves": "09:40}`."""

    kind = "lost_quote"
    witness = "the quote that is left, and the one end at which the rest of the text parses"
    expects = STRINGS
    # A complete string that is followed by a valid delimiter is not matched.
    pattern = re.compile(rf'(")({_RUN})(?!"\s*[,:}}\]])|{_RUN}')
    ambiguous = True

    def corrupt(self, token: Token, following: Token, rng: Stream) -> str | None:
        if not re.fullmatch(_RUN, token.string) or _MORE_THAN_A_STRING.search(token.string):
            return None
        return rng.choice((token.text[1:], token.text[:-1]))

    def meant(self, match: re.Match[str]) -> Iterator[tuple[str, int]]:
        text, start = match.string, match.start(2) if match[1] else match.start()
        for end in (_DELIMITER if match[1] else _CLOSING_QUOTE).finditer(text, start + 1):
            if end.start() > match.end():
                break
            if not _MORE_THAN_A_STRING.search(content := text[start : end.start()]):
                yield quoted(content), end.end()
