from scrubgym.core.streams import Stream
from scrubgym.corruptions.tables.base import CellCorruption, Mending, Stage
from scrubgym.corruptions.tables.view import View, remap
from scrubgym.tables.actions import act
from scrubgym.tables.columns import Column
from scrubgym.tables.rules import Rules
from scrubgym.tables.text import fold, looks_blank


class LetterCase(CellCorruption):
    """A label or a code in the wrong case: `SALES`, `emp-0042`."""

    kind = "letter_case"
    witness = "the label set, or the one case that the column keeps to"
    stage = Stage.FORMAT
    topic = "format"
    operations = ("handle_categories", "trim_strings")
    routine = True

    def fits(self, column: Column, rules: Rules) -> bool:
        return column.type == "choice" or column.letter_case is not None

    def spoil(self, value: str, column: Column, rng: Stream) -> str | None:
        others = [
            other for other in (value.upper(), value.lower(), value.title()) if other != value
        ]
        spellings = [other for other in others if _right_case(other, column) == value]
        return rng.choice(spellings) if spellings else None

    def mend(self, view: View, column: Column) -> Mending:
        corrections = view.corrections(column, lambda value: _right_case(value, column))
        if not corrections:
            return
        if column.values is None and len(corrections) == len(view.suspects(column)):
            yield act("trim_strings", column.name, case=column.letter_case)
        elif view.stated[column.name].values:
            yield act("handle_categories", column.name)
        else:
            yield from remap(column, corrections)


def _right_case(value: str, column: Column) -> str | None:
    if column.values is None:
        if looks_blank(value):
            return None
        return value.upper() if column.letter_case == "upper" else value.lower()
    matches = [label for label in column.values if fold(label) == fold(value)]
    return matches[0] if len(matches) == 1 else None
