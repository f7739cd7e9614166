import re
from collections.abc import Iterator

from scrubgym.core.streams import Stream
from scrubgym.corruptions.documents.base import SyntaxCorruption
from scrubgym.corruptions.documents.grammar import Expects
from scrubgym.documents.writing import Token

_REMARKS = (
    "required",
    "TODO: check this",
    "none loaded, fill later",
    'was "default" before',
    "see the docs [section 2]",
    "don't change",
    "updated",
)


class Comment(SyntaxCorruption):
    """A comment, after `//` or `#`, or between `/*` and `*/`."""

    kind = "comment"
    witness = "the comment's own markers"
    expects = (Expects.KEY, Expects.VALUE, Expects.COMMA)
    pattern = re.compile(r"(?://|#)[^\n]*|/\*.*?\*/", re.DOTALL)

    def corrupt(self, token: Token, following: Token, rng: Stream) -> str | None:
        if token.role != "comma" and (following.role != "close" or token.role == "open"):
            return None
        remark, line_end = rng.choice(_REMARKS), "" if "\n" in following.lead else "\n"
        styles = (f"// {remark}{line_end}", f"# {remark}{line_end}", f"/* {remark} */")
        return f"{token.text} {rng.choices(styles, (3, 1, 2))[0]}"

    def meant(self, match: re.Match[str]) -> Iterator[tuple[str, int]]:
        yield "", match.end()
