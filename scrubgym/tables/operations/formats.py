"""Operations that change a value's format but not its meaning."""

import json
from collections.abc import Callable
from typing import Annotated, Literal

from pydantic import AfterValidator, Field

from scrubgym.errors import ActionError
from scrubgym.tables import dates, numbers
from scrubgym.tables.operations.base import Operation, OperationContext, Texts
from scrubgym.tables.table import Table
from scrubgym.tables.text import fold, tidy

DateLayout = Annotated[str, Field(max_length=40), AfterValidator(dates.check_format)]

_MAX_EXAMPLES, _MAX_EXAMPLE_CHARS = 3, 40
_BOOLEANS = {
    **dict.fromkeys(("true", "t", "yes", "y", "1", "on"), "true"),
    **dict.fromkeys(("false", "f", "no", "n", "0", "off"), "false"),
}


class TrimStrings(Operation):
    guide = "removes stray and invisible whitespace. case: lower|upper|title"

    case: Literal["lower", "upper", "title"] | None = None

    def apply(self, context: OperationContext) -> Table:
        recase: Callable[[str], str] = getattr(str, self.case) if self.case else str
        return context.rewritten(lambda value: recase(tidy(value)))


class CorrectTypes(Operation):
    guide = (
        "parses numbers and booleans out of text. "
        'decimal: "."|","; units: suffixes to drop; to: number|bool'
    )

    to: Literal["number", "bool"] | None = None
    decimal: Literal[".", ","] | None = None
    units: Texts = Field(default_factory=list)

    def apply(self, context: OperationContext) -> Table:
        column, target = context.column, self._target(context)
        if target == "bool":
            return context.rewritten(lambda value: _BOOLEANS.get(fold(value), value))
        if target == "number":
            return context.rewritten(self._number)
        if column.is_date:
            return FillDates().apply(context)
        return context.table

    def remark(self, context: OperationContext) -> str:
        target = self._target(context)
        if target == "bool":
            return _left(context, lambda value: value in ("true", "false"), "true or false")
        if target == "number":
            left = _left(context, numbers.NUMBER.fullmatch, "numbers")
            return left and f"{left} `units` and `decimal` may help."
        if context.column.is_date:
            return FillDates().remark(context)
        return f"`{context.column.name}` is a text column. Give `to` to convert it."

    def _target(self, context: OperationContext) -> str:
        return self.to or ("number" if context.column.is_number else context.column.type)

    def _number(self, value: str) -> str:
        if numbers.NUMBER.fullmatch(value):
            return value
        bare = tidy(value)
        for unit in self.units:
            bare = bare.removesuffix(unit)
        return numbers.parse_number(bare, self.decimal) or value


class FillDates(Operation):
    guide = (
        'rewrites dates to one format. source_formats: e.g. ["%d/%m/%Y"]; '
        "serials: true to read spreadsheet day numbers; format"
    )

    source_formats: Annotated[list[DateLayout], Field(max_length=20)] | None = None
    serials: bool = False
    format: DateLayout | None = None

    def apply(self, context: OperationContext) -> Table:
        column = context.column
        if not (column.is_date or self.format):
            raise ActionError(f"`{column.name}` is not a date column.")
        iso = dates.ISO_FORMATS.get(column.type, dates.ISO_FORMATS["date"])
        stated = dates.ZONED_FORMAT if column.zoned else iso
        target, sources = self.format or stated, self.source_formats
        if sources is None:
            odd = [tidy(v) for v in dict.fromkeys(context.cells) if v and not column.admits(v)]
            sources = [] if self.serials else dates.formats_in(odd, column.date_form)

        def rewrite(value: str) -> str:
            if target == stated and column.is_date and column.admits(value):
                return value
            moment = dates.read_any(tidy(value), [stated, *sources])
            if moment is None and self.serials:
                moment = dates.from_serial(tidy(value))
            return dates.write(moment, target) if moment else value

        return context.rewritten(rewrite)

    def remark(self, context: OperationContext) -> str:
        return "" if self.format else _left(context, context.column.is_typed, "dates")


def _left(context: OperationContext, is_converted: Callable[[str], object], what: str) -> str:
    """Count the cells that an operation could not convert, and quote the first few values."""
    values = context.cells.tolist()
    left = dict.fromkeys(v for v in dict.fromkeys(values) if v and not is_converted(v))
    if not left:
        return ""
    count = sum(map(left.__contains__, values))
    examples = ", ".join(
        json.dumps(value[:_MAX_EXAMPLE_CHARS], ensure_ascii=False)
        for value in list(left)[:_MAX_EXAMPLES]
    )
    more = " and others" * (len(left) > _MAX_EXAMPLES)
    return (
        f"Left {count} cell{'s' * (count > 1)} that could not be read as {what}: {examples}{more}."
    )
