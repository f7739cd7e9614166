import json

from scrubgym.core.streams import Stream
from scrubgym.corruptions.documents.base import EnvelopeCorruption
from scrubgym.corruptions.documents.grammar import STRING
from scrubgym.documents.values import quoted


class DoubleEncoding(EnvelopeCorruption):
    """The document was serialized twice, and is now one string."""

    kind = "double_encoding"
    witness = "the schema, which asks for an object or an array"
    layer = 1

    def wrap(self, text: str, rng: Stream) -> str:
        return quoted(text)

    def unwrap(self, text: str) -> str:
        return str(json.loads(text)) if STRING.fullmatch(text.strip()) else text
