from scrubgym.corruptions.documents.retyping import Retyping
from scrubgym.documents.scalars import read_boolean, spelt_boolean
from scrubgym.documents.values import JsonValue


class UnquotedBoolean(Retyping):
    """The string `"true"` or `"false"` as a boolean."""

    kind = "unquoted_boolean"

    def mistype(self, value: JsonValue) -> JsonValue:
        return read_boolean(value)

    def restore(self, value: JsonValue) -> JsonValue:
        return spelt_boolean(value)
