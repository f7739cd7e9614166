"""The base class for typos in labels. A typo is used only if exactly one label is nearest."""

from abc import abstractmethod
from collections.abc import Sequence
from typing import ClassVar

from rapidfuzz.distance import OSA

from scrubgym.core.streams import Stream
from scrubgym.corruptions.tables.base import CellCorruption, Mending, Stage
from scrubgym.corruptions.tables.view import View, remap
from scrubgym.tables.columns import Column, Entry
from scrubgym.tables.rules import Rules
from scrubgym.tables.text import fold, looks_blank, tidy

_MIN_LABEL_LENGTH = 4
_MAX_EDITS = 2


def nearest_label(value: str, labels: Sequence[str]) -> str | None:
    """Return the label nearest to a misspelling, or None if there is a tie or none is near."""
    if looks_blank(value):
        return None
    near = sorted((OSA.distance(value, label, score_cutoff=_MAX_EDITS), label) for label in labels)
    edits, label = near[0]
    tied = len(near) > 1 and near[1][0] == edits
    return None if tied or edits > _MAX_EDITS or len(label) < _MIN_LABEL_LENGTH else label


class Typo(CellCorruption):
    witness = "the label set, in which one label is nearest"
    stage = Stage.TYPOS
    topic = "spelling"
    operations = ("handle_categories", "correct_values")

    entry: ClassVar[Entry]
    """The way of entering labels that causes it."""

    @abstractmethod
    def misspell(self, label: str, rng: Stream) -> str | None: ...

    def fits(self, column: Column, rules: Rules) -> bool:
        if column.entry not in (None, self.entry):
            return False
        if column.values is None:
            return column.type == "choice"
        return max(map(len, column.values)) >= _MIN_LABEL_LENGTH

    def spoil(self, value: str, column: Column, rng: Stream) -> str | None:
        typo = self.misspell(value, rng)
        if typo is None or typo != tidy(typo) or fold(typo) == fold(value):
            return None
        return typo if nearest_label(typo, column.values or [value]) == value else None

    def mend(self, view: View, column: Column) -> Mending:
        if labels := column.values:
            yield from remap(column, view.corrections(column, lambda v: nearest_label(v, labels)))
