from scrubgym.core.streams import Stream
from scrubgym.corruptions.tables.base import ColumnCorruption, Mending, Stage
from scrubgym.corruptions.tables.damage import Damage, can_lose
from scrubgym.corruptions.tables.losses import refill, restoring_factors
from scrubgym.corruptions.tables.view import View
from scrubgym.tables.columns import Column
from scrubgym.tables.rules import Rules
from scrubgym.tables.table import Indices
from scrubgym.tables.text import PLACEHOLDERS, fold, looks_blank


class DisguisedBlank(ColumnCorruption):
    """A placeholder stands where a value was: `N/A`, `-999`."""

    kind = "disguised_blank"
    witness = "the column's rules refuse the placeholder; then as for `blank`"
    stage = Stage.LOSS
    topic = "missing"
    operations = ("fix_missing_values",)
    routine = True

    def fits(self, column: Column, rules: Rules) -> bool:
        return can_lose(column, rules)

    def damage(self, damage: Damage, column: Column, rows: Indices, rng: Stream) -> int:
        tokens = _tokens(column)
        dirty = {row: rng.choice(tokens) for row in rows.tolist()}
        return damage.destroy(self.mark(), column, dirty)

    def mend(self, view: View, column: Column) -> Mending:
        yield from refill(view, column, [v for v in view.suspects(column) if looks_blank(v)])


def _tokens(column: Column) -> list[str]:
    """Return the placeholders that cannot be mistaken for a valid value of this column."""
    tokens = list(PLACEHOLDERS)
    if column.is_number:
        tokens += [token for token in ("-999", "-9999") * 3 if not restoring_factors(token, column)]
    elif column.is_date:
        tokens += ["0000-00-00", "TBD", "unknown"]
    labels = set(map(fold, column.values or ()))
    return [token for token in tokens if not column.admits(token) and fold(token) not in labels]
