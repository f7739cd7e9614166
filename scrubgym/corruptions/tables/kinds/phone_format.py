import re

from scrubgym.core.streams import Stream
from scrubgym.corruptions.tables.base import CellCorruption, Mending, Stage
from scrubgym.corruptions.tables.view import View
from scrubgym.tables.actions import act
from scrubgym.tables.columns import Column
from scrubgym.tables.rules import Rules

_DIGITS = re.compile("9+")
_MIN_DIGITS = 9


class PhoneFormat(CellCorruption):
    """A phone number punctuated in other ways: `(415) 555-0132`, `415.555.0132`."""

    kind = "phone_format"
    witness = "the column's pattern, since the digits are all there"
    stage = Stage.FORMAT
    topic = "format"
    operations = ("correct_values",)

    def fits(self, column: Column, rules: Rules) -> bool:
        shape = column.shape or ""
        digits = shape.count("9")
        return _MIN_DIGITS <= digits < len(shape) and set(shape) <= set("9+-.() ")

    def spoil(self, value: str, column: Column, rng: Stream) -> str | None:
        groups = re.findall("[0-9]+", value)
        plus = "+" * value.startswith("+")
        styles = [plus + separator.join(groups) for separator in ("", ".", " ", "-")]
        if len(groups) >= 3 + len(plus):
            *country, area, exchange, line = groups
            styles.append(f"{plus}{' '.join(country)} ({area}) {exchange}-{line}".strip())
        return rng.choice(styles)

    def mend(self, view: View, column: Column) -> Mending:
        shape = column.shape or ""
        groups = [rf"(\d{{{len(run)}}})" for run in _DIGITS.findall(shape)]
        pattern = r"^\D*" + r"\D*".join(groups) + r"\D*$"
        numbers = iter(range(1, len(groups) + 1))
        replacement = _DIGITS.sub(lambda _: rf"\{next(numbers)}", shape)
        if view.corrections(column, lambda value: re.sub(pattern, replacement, value)):
            yield act("correct_values", column.name, pattern=pattern, replacement=replacement)
