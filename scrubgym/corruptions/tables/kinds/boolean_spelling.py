from scrubgym.core.streams import Stream
from scrubgym.corruptions.tables.base import CellCorruption, Mending, Stage
from scrubgym.corruptions.tables.view import View
from scrubgym.tables.actions import act
from scrubgym.tables.columns import Column
from scrubgym.tables.rules import Rules

_SPELLINGS = (("yes", "no"), ("Y", "N"), ("1", "0"), ("TRUE", "FALSE"), ("T", "F"), ("on", "off"))


class BooleanSpelling(CellCorruption):
    """Other words for true and false: `yes`, `N`, `1`."""

    kind = "boolean_spelling"
    witness = "the value itself"
    stage = Stage.FORMAT
    topic = "type"
    operations = ("correct_types",)
    routine = True

    def fits(self, column: Column, rules: Rules) -> bool:
        return column.type == "bool"

    def spoil(self, value: str, column: Column, rng: Stream) -> str | None:
        return rng.choice(_SPELLINGS)[value == "false"]

    def mend(self, view: View, column: Column) -> Mending:
        if any(value in pair for value in view.suspects(column) for pair in _SPELLINGS):
            yield act("correct_types", column.name)
