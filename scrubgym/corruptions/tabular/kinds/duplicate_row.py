from scrubgym.corruptions.tabular.base import Mending, RowCorruption, Stage
from scrubgym.corruptions.tabular.damage import Damage
from scrubgym.corruptions.tabular.view import View
from scrubgym.model.streams import Stream
from scrubgym.model.tables.actions import act
from scrubgym.model.tables.checking import repeats
from scrubgym.model.tables.rules import Rules


class DuplicateRow(RowCorruption):
    """A row that stands twice."""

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
