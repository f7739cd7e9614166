"""What a column's header says about its values."""

import re

_WORDS = re.compile(r"[A-Z]+(?![^\W\dA-Z_])|[^\W\d_][^\W\dA-Z_]*")
_IDENTIFYING = {"id", "code", "key", "no", "nr", "number", "zip", "sku", "index", "ref"}
PROSE = re.compile(r"\b(note|comment|remark|description|message|bio|feedback|text|memo|review)s?$")


def words_of(name: str) -> list[str]:
    """Split a header into words.

    `HomePhone`, `home_phone` and `HOME PHONE` all give the same two.
    """
    return [word.casefold() for word in _WORDS.findall(name)]


def identifies(name: str) -> bool:
    """Whether a header says that its numbers are identifiers and not amounts."""
    return not _IDENTIFYING.isdisjoint(words_of(name)[-1:])


def subject_of(table: str) -> str:
    """Return a table's name without separators or a plural ending: `flights` gives `flight`."""
    return "".join(words_of(table)).removesuffix("ies").removesuffix("s")
