from scrubgym.corruptions.documents.retyping import Retyping
from scrubgym.documents.scalars import read_number, spelt_number
from scrubgym.documents.values import JsonValue


class QuotedNumber(Retyping):
    """A number as a string: `"95"`."""

    kind = "quoted_number"

    def mistype(self, value: JsonValue) -> JsonValue:
        return spelt_number(value)

    def restore(self, value: JsonValue) -> JsonValue:
        return read_number(value)
