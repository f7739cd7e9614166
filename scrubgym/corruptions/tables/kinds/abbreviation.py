from collections.abc import Sequence

from scrubgym.core.streams import Stream
from scrubgym.corruptions.tables.base import CellCorruption, Mending, Stage
from scrubgym.corruptions.tables.view import View, remap
from scrubgym.tables.columns import Column
from scrubgym.tables.rules import Rules
from scrubgym.tables.text import fold, looks_blank

_MIN_LABEL_LENGTH = 6


class Abbreviation(CellCorruption):
    """A label cut short: `Eng.`, `HR`."""

    kind = "abbreviation"
    witness = "the label set, in which only one label shortens to it"
    stage = Stage.SHORTENING
    topic = "spelling"
    operations = ("handle_categories", "correct_values")

    def fits(self, column: Column, rules: Rules) -> bool:
        if column.values is None:
            return column.type == "choice"
        return any(map(_abbreviations, column.values))

    def spoil(self, value: str, column: Column, rng: Stream) -> str | None:
        labels = column.values or ()
        clear = [short for short in _abbreviations(value) if _expansion(short, labels) == value]
        return rng.choice(clear) if clear else None

    def mend(self, view: View, column: Column) -> Mending:
        labels = column.values or ()
        yield from remap(column, view.corrections(column, lambda short: _expansion(short, labels)))


def _abbreviations(label: str) -> list[str]:
    if len(label) < _MIN_LABEL_LENGTH:
        return []
    shorts = [f"{label[:length]}." for length in (3, 4) if label[:length].isalpha()]
    words = label.split()
    if len(words) > 1 and all(word[0].isalpha() for word in words):
        shorts.append("".join(word[0] for word in words).upper())
    return [short for short in shorts if not looks_blank(short)]


def _expansion(short: str, labels: Sequence[str]) -> str | None:
    stem = fold(short).removesuffix(".")
    rivals = [
        label for label in labels if fold(label).startswith(stem) or short in _abbreviations(label)
    ]
    return rivals[0] if len(rivals) == 1 and short in _abbreviations(rivals[0]) else None
