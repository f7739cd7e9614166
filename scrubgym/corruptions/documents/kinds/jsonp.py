import re

from scrubgym.core.streams import Stream
from scrubgym.corruptions.documents.base import EnvelopeCorruption

_CALL = re.compile(r"\s*[\w$.]+\((.*)\);?\s*", re.DOTALL)


class Jsonp(EnvelopeCorruption):
    """The document is the argument of a call: `callback({...});`."""

    kind = "jsonp"
    witness = "the call's parentheses"
    layer = 2

    def wrap(self, text: str, rng: Stream) -> str:
        name = rng.choice(("callback", "window.onData", f"jQuery{rng.randrange(10**9)}"))
        return f"{name}({text}){rng.choice((';', ''))}"

    def unwrap(self, text: str) -> str:
        return match[1] if (match := _CALL.fullmatch(text)) else text
