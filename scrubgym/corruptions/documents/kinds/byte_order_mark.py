from scrubgym.core.streams import Stream
from scrubgym.corruptions.documents.base import EnvelopeCorruption


class ByteOrderMark(EnvelopeCorruption):
    """The text starts with U+FEFF, as some Windows programs save it."""

    kind = "byte_order_mark"
    witness = "the mark itself"
    layer = 6

    def wrap(self, text: str, rng: Stream) -> str:
        return f"\ufeff{text}"

    def unwrap(self, text: str) -> str:
        return text.removeprefix("\ufeff")
