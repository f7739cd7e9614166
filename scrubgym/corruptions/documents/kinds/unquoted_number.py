from scrubgym.corruptions.documents.retyping import Retyping
from scrubgym.documents.scalars import read_number, spelt_number
from scrubgym.documents.values import JsonValue, canonical


class UnquotedNumber(Retyping):
    """A code or a version as a number: `10115` for `"10115"`."""

    kind = "unquoted_number"

    def mistype(self, value: JsonValue) -> JsonValue:
        number = read_number(value)
        # As a number, "1.10" becomes 1.1, and the trailing zero could not be recovered.
        return number if number is not None and canonical(number) == value else None

    def restore(self, value: JsonValue) -> JsonValue:
        return spelt_number(value)
