from datetime import datetime

from scrubgym.core.streams import Stream
from scrubgym.corruptions.tables.base import CellCorruption, Mending, Stage
from scrubgym.corruptions.tables.view import View
from scrubgym.tables import dates
from scrubgym.tables.actions import act
from scrubgym.tables.columns import Column
from scrubgym.tables.rules import Rules


class DateSerial(CellCorruption):
    """A date left as a spreadsheet's day number: `45322`."""

    kind = "date_serial"
    witness = "the value itself: days since 1899-12-30"
    stage = Stage.FORMAT
    topic = "type"
    operations = ("fill_dates",)

    def fits(self, column: Column, rules: Rules) -> bool:
        return column.type == "date"

    def spoil(self, value: str, column: Column, rng: Stream) -> str | None:
        serial = str((datetime.fromisoformat(value) - dates.SERIAL_EPOCH).days)
        return serial if dates.from_serial(serial) else None

    def mend(self, view: View, column: Column) -> Mending:
        if any(map(dates.from_serial, view.suspects(column))):
            yield act("fill_dates", column.name, serials=True)
