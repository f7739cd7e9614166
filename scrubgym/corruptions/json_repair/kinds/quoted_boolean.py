from scrubgym.corruptions.json_repair.retyping import Retyping
from scrubgym.model.json_repair.scalars import read_boolean, spelt_boolean
from scrubgym.model.json_repair.values import Value


class QuotedBoolean(Retyping):
    """A boolean as a string: `"true"`."""

    kind = "quoted_boolean"

    def mistype(self, value: Value) -> Value:
        return spelt_boolean(value)

    def restore(self, value: Value) -> Value:
        return read_boolean(value)
