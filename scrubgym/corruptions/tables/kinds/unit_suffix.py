from scrubgym.core.streams import Stream
from scrubgym.corruptions.tables.base import CellCorruption, Mending, Stage
from scrubgym.corruptions.tables.view import View
from scrubgym.tables.actions import act
from scrubgym.tables.columns import Column
from scrubgym.tables.rules import Rules


class UnitSuffix(CellCorruption):
    """The unit written into the cell: `12.5 kg`."""

    kind = "unit_suffix"
    witness = "the column's declared unit"
    stage = Stage.FORMAT
    topic = "type"
    operations = ("correct_types",)

    def fits(self, column: Column, rules: Rules) -> bool:
        return column.is_number and column.unit is not None

    def spoil(self, value: str, column: Column, rng: Stream) -> str | None:
        return f"{value}{rng.choice(('', ' ', ' '))}{column.unit}"

    def mend(self, view: View, column: Column) -> Mending:
        if any(value.endswith(str(column.unit)) for value in view.suspects(column)):
            yield act("correct_types", column.name, units=[column.unit])
