import re

from scrubgym.core.streams import Stream
from scrubgym.corruptions.documents.base import EnvelopeCorruption

_BEFORE = (
    "Here is the JSON you asked for:",
    "Sure! Below is the result, formatted as requested.",
    "I've filled in every field of the schema:",
    'The response follows (see "notes" for details):',
    "Output:",
)
_AFTER = (
    "Let me know if you need anything else!",
    "Note: some values were taken from the source [1].",
    "Would you like me to explain any of these fields?",
)
_OPENING = re.compile(r"\A[^\W\d][^\n{\[]*[:.!]\s*\n")
_CLOSING = re.compile(r'\n\r?\n[^\W\d][^\n"]*[.!?]\s*\Z')


class Prose(EnvelopeCorruption):
    """A model's remarks before the document, after it, or both."""

    kind = "prose"
    witness = "the paragraphs, which are sentences and not JSON"
    layer = 4

    def wrap(self, text: str, rng: Stream) -> str:
        before, after = rng.choice(_BEFORE), rng.choice(_AFTER)
        return "\n\n".join(rng.choice([(before, text), (text, after), (before, text, after)]))

    def unwrap(self, text: str) -> str:
        return _CLOSING.sub("", _OPENING.sub("", text))
