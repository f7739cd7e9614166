from datetime import datetime
from typing import Annotated, Self

from pydantic import AfterValidator

from scrubgym.core.streams import Stream
from scrubgym.corruptions.tables.base import ColumnCorruption, Mending, Stage
from scrubgym.corruptions.tables.damage import Damage
from scrubgym.corruptions.tables.view import View
from scrubgym.tables import dates
from scrubgym.tables.actions import act
from scrubgym.tables.columns import Column
from scrubgym.tables.rules import Rules
from scrubgym.tables.table import Indices

_KNOWN = (*dates.CLEAR_FORMATS, dates.DAY_FIRST, dates.MONTH_FIRST)
_NEED_A_WITNESS = (dates.DAY_FIRST, dates.MONTH_FIRST, "%d.%m.%Y")


def _one_reading(formats: tuple[str, ...]) -> tuple[str, ...]:
    if unknown := [layout for layout in formats if layout not in _KNOWN]:
        raise ValueError(f"{unknown[0]!r} is not one of {', '.join(map(repr, _KNOWN))}")
    if {dates.DAY_FIRST, dates.MONTH_FIRST} <= set(formats):
        raise ValueError("day-first and month-first dates in one column would have no witness")
    return formats


class DateFormat(ColumnCorruption):
    """Dates written in other ways: `31/01/2024`, `Jan 31, 2024`."""

    kind = "date_format"
    witness = "the value itself; for the order of day and month, another cell with a day over 12"
    stage = Stage.FORMAT
    topic = "format"
    operations = ("fill_dates",)
    routine = True

    formats: Annotated[tuple[str, ...], AfterValidator(_one_reading)] = ()

    def fits(self, column: Column, rules: Rules) -> bool:
        return column.is_date

    def settled(self, column: Column, rules: Rules, rng: Stream) -> Self:
        drawn = (
            rng.choice((dates.DAY_FIRST, dates.MONTH_FIRST)),
            *rng.sample(dates.CLEAR_FORMATS, 2),
        )
        return self.model_copy(update={"formats": self.formats or drawn})

    def damage(self, damage: Damage, column: Column, rows: Indices, rng: Stream) -> int:
        layouts = {row: rng.choice(self.formats) for row in rows.tolist()}
        moments = {row: datetime.fromisoformat(value) for row, value in damage.values(column, rows)}
        shown = {layout for row, layout in layouts.items() if moments[row].day > 12}
        layouts = {row: f for row, f in layouts.items() if f in shown or f not in _NEED_A_WITNESS}
        dirty = {
            row: dates.write(moments[row], dates.with_time(layout, column.date_form))
            for row, layout in layouts.items()
        }
        return damage.write(self.mark(), column, dirty)

    def mend(self, view: View, column: Column) -> Mending:
        if formats := dates.formats_in(view.suspects(column), column.date_form):
            yield act("fill_dates", column.name, source_formats=formats)
