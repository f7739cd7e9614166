import re
from decimal import Decimal

from scrubgym.corruptions.documents.retyping import Retyping
from scrubgym.documents.scalars import is_number, read_number
from scrubgym.documents.values import JsonValue

_GROUPED = re.compile(r"-?[1-9][0-9]{0,2}(?:,[0-9]{3})+(?:\.[0-9]+)?")


class ThousandsSeparator(Retyping):
    """A number as a string with thousands separators: `"27,450.50"`."""

    kind = "thousands_separator"
    witness = "the schema's `type`, and the brief, which says that a comma groups thousands"

    def mistype(self, value: JsonValue) -> JsonValue:
        return f"{Decimal(value):,f}" if is_number(value) and abs(value) >= 1000 else None

    def restore(self, value: JsonValue) -> JsonValue:
        grouped = isinstance(value, str) and _GROUPED.fullmatch(value)
        return read_number(value.replace(",", "")) if grouped else None
