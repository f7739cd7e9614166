from scrubgym.core.streams import Stream
from scrubgym.corruptions.tables.base import CellCorruption, Mending, Stage
from scrubgym.corruptions.tables.view import View
from scrubgym.tables.actions import act
from scrubgym.tables.columns import Column
from scrubgym.tables.rules import Rules
from scrubgym.tables.text import tidy

_SPACES = (" ", " ", "  ", "\t", "\u00a0", "\u200b")


class Whitespace(CellCorruption):
    """Stray spaces around or inside a value, no-break and zero-width ones among them."""

    kind = "whitespace"
    witness = "the value itself"
    stage = Stage.SPACING
    topic = "format"
    operations = ("trim_strings",)
    routine = True
    stacks = True

    def fits(self, column: Column, rules: Rules) -> bool:
        return True

    def spoil(self, value: str, column: Column, rng: Stream) -> str | None:
        if " " in value and rng.random() < 0.3:
            return value.replace(" ", rng.choice(("  ", "\u00a0", " \u200b")), 1)
        space = rng.choice(_SPACES)
        return rng.choice((space + value, value + space, space + value + space))

    def mend(self, view: View, column: Column) -> Mending:
        if any(tidy(value) != value for value in view.suspects(column)):
            yield act("trim_strings", column.name)
