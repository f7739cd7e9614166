from scrubgym.core.streams import Stream
from scrubgym.corruptions.tables.base import CellCorruption, Mending, Stage
from scrubgym.corruptions.tables.view import View, remap
from scrubgym.tables.columns import Column
from scrubgym.tables.rules import Rules


class LostZeros(CellCorruption):
    """A code that passed through a number and lost its leading zeros: `501` for `00501`."""

    kind = "lost_zeros"
    witness = "the code's fixed width"
    stage = Stage.FORMAT
    topic = "type"
    operations = ("correct_values",)

    def fits(self, column: Column, rules: Rules) -> bool:
        return set(column.shape or "") == {"9"}

    def spoil(self, value: str, column: Column, rng: Stream) -> str | None:
        return value.lstrip("0")

    def mend(self, view: View, column: Column) -> Mending:
        width = len(column.shape or "")
        yield from remap(column, view.corrections(column, lambda code: code.zfill(width)))
