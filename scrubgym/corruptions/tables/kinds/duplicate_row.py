from scrubgym.core.streams import Stream
from scrubgym.corruptions.tables.base import Mending, RowCorruption, Stage
from scrubgym.corruptions.tables.damage import Damage
from scrubgym.corruptions.tables.view import View
from scrubgym.tables.actions import act
from scrubgym.tables.checking import repeats
from scrubgym.tables.rules import Rules


class DuplicateRow(RowCorruption):
    """An exact copy of another row."""

    kind = "duplicate_row"
    witness = "the key, or the rule that no two rows are the same"
    stage = Stage.COPIES
    topic = "duplicate"
    operations = ("remove_duplicates", "deduplicate")
    routine = True

    def fits(self, rules: Rules) -> bool:
        return rules.distinct

    def add(self, damage: Damage, row: int, rng: Stream) -> None:
        damage.add_row(self.mark(), [cells[row] for cells in damage.clean.columns.values()], row)

    def mend_all(self, view: View) -> Mending:
        if view.rules.distinct and repeats(view.table.tuples()).any():
            yield act("remove_duplicates")
