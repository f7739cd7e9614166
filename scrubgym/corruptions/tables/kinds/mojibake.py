from scrubgym.core.streams import Stream
from scrubgym.corruptions.tables.base import CellCorruption, Mending, Stage
from scrubgym.corruptions.tables.view import View, remap
from scrubgym.tables.columns import Column
from scrubgym.tables.rules import Rules
from scrubgym.tables.text import GARBLED, tidy


class Mojibake(CellCorruption):
    """UTF-8 that was read as Windows-1252: `MÃ¼ller`."""

    kind = "mojibake"
    witness = "the value itself: the same mistake in reverse"
    stage = Stage.ENCODING
    topic = "spelling"
    operations = ("repair_text", "correct_values", "handle_categories")
    routine = True

    def fits(self, column: Column, rules: Rules) -> bool:
        if column.values is not None:
            return not all(label.isascii() for label in column.values)
        return column.type in ("text", "choice") and column.pattern is None

    def spoil(self, value: str, column: Column, rng: Stream) -> str | None:
        garbled = _recode(value, "utf-8", "cp1252")
        # If a byte decodes to a no-break space, trimming it would make the value unrecoverable.
        return garbled if garbled and tidy(garbled) == garbled and GARBLED.search(garbled) else None

    def mend(self, view: View, column: Column) -> Mending:
        yield from remap(column, view.corrections(column, lambda v: _recode(v, "cp1252", "utf-8")))


def _recode(text: str, written: str, read: str) -> str | None:
    try:
        return text.encode(written).decode(read)
    except UnicodeError:
        return None
