from scrubgym.corruptions.json_repair.retyping import Retyping
from scrubgym.model.json_repair.scalars import read_number, spelt_number
from scrubgym.model.json_repair.values import Value


class QuotedNumber(Retyping):
    """A number as a string: `"95"`."""

    kind = "quoted_number"

    def mistype(self, value: Value) -> Value:
        return spelt_number(value)

    def restore(self, value: Value) -> Value:
        return read_number(value)
