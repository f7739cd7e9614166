import re

from scrubgym.core.streams import Stream
from scrubgym.corruptions.documents.base import EnvelopeCorruption

_FENCED = re.compile(r"\s*```\w*\r?\n(.*)\n```\s*", re.DOTALL)


class CodeFence(EnvelopeCorruption):
    """The document is inside a Markdown code fence."""

    kind = "code_fence"
    witness = "the fence's own lines"
    layer = 3

    def wrap(self, text: str, rng: Stream) -> str:
        return f"```{rng.choice(('json', 'json', 'JSON', 'javascript', ''))}\n{text}\n```"

    def unwrap(self, text: str) -> str:
        return match[1] if (match := _FENCED.fullmatch(text)) else text
