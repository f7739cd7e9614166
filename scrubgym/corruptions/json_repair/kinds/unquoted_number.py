from scrubgym.corruptions.json_repair.retyping import Retyping
from scrubgym.model.json_repair.scalars import read_number, spelt_number
from scrubgym.model.json_repair.values import Value, canonical


class UnquotedNumber(Retyping):
    """A code or a version as a number: `10115` for `"10115"`."""

    kind = "unquoted_number"

    def mistype(self, value: Value) -> Value:
        number = read_number(value)
        # As a number, "1.10" is 1.1, and nothing would show that it had the zero.
        return number if number is not None and canonical(number) == value else None

    def restore(self, value: Value) -> Value:
        return spelt_number(value)
