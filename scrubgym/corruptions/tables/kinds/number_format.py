from decimal import Decimal
from typing import Literal, Self

from scrubgym.core.streams import Stream
from scrubgym.corruptions.tables.base import CellCorruption, Mending, Stage
from scrubgym.corruptions.tables.view import View
from scrubgym.tables import numbers
from scrubgym.tables.actions import act
from scrubgym.tables.columns import Column
from scrubgym.tables.rules import Rules


class NumberFormat(CellCorruption):
    """Numbers formatted for display: `1,234.50`, `1.234,50`, `$12.00`, `(45.60)`."""

    kind = "number_format"
    witness = "the value itself; a decimal comma is never followed by exactly three digits"
    stage = Stage.FORMAT
    topic = "format"
    operations = ("correct_types",)
    routine = True

    decimal: Literal[".", ","] | None = None

    def fits(self, column: Column, rules: Rules) -> bool:
        low, high = column.bounds
        dressable = column.type == "money" or column.places > 0 or low < 0 or high >= 1000
        return column.is_number and dressable

    def settled(self, column: Column, rules: Rules, rng: Stream) -> Self:
        plain_with_a_point = (
            column.type != "money" and 0 <= column.bounds[0] <= column.bounds[1] < 1000
        )
        comma = column.places > 0 and (plain_with_a_point or rng.random() < 0.4)
        return self.model_copy(update={"decimal": self.decimal or ("," if comma else ".")})

    def spoil(self, value: str, column: Column, rng: Stream) -> str | None:
        number = Decimal(value)
        text = f"{number.copy_abs():,f}"
        if self.decimal == ",":
            if numbers.decimals_in(text) in (0, 3):
                return None
            text = text.translate(str.maketrans(",.", rng.choice((".,", " ,"))))
        if column.type == "money" and rng.random() < 0.7:
            sign = {"EUR": "€", "GBP": "£", "JPY": "¥"}.get(column.unit or "", "$")
            if column.unit in (None, "USD", "EUR", "GBP", "JPY"):
                text = f"{text} {sign}" if self.decimal == "," else sign + text
        return rng.choice((f"({text})", f"({text})", f"-{text}")) if number < 0 else text

    def mend(self, view: View, column: Column) -> Mending:
        dressed = [value for value in view.suspects(column) if numbers.exact(value) is None]
        if any(column.admits(numbers.parse_number(value)) for value in dressed):
            yield act("correct_types", column.name)
