from scrubgym.core.streams import Stream
from scrubgym.corruptions.tables.base import ColumnCorruption, Mending, Stage
from scrubgym.corruptions.tables.damage import Damage
from scrubgym.corruptions.tables.view import View, remap
from scrubgym.tables.columns import Column
from scrubgym.tables.rewriting import RewriteKeys
from scrubgym.tables.rules import Rule, Rules
from scrubgym.tables.rules.kinds.alias import Alias
from scrubgym.tables.table import Indices


class Replace(ColumnCorruption, RewriteKeys):
    """A wrong spelling that the recipe itself declares: `Kennedy` for `JFK`."""

    kind = "replace"
    witness = "the brief, which lists what its `map` or its `pattern` writes in the columns of `at`"
    stage = Stage.ENCODING
    topic = "spelling"
    operations = ("correct_values", "handle_categories")

    def stated_rules(self, column: Column) -> tuple[Rule, ...]:
        return (Alias.of(column, self.rewrite()),) if self.model_fields_set else ()

    def fits(self, column: Column, rules: Rules) -> bool:
        return bool(self._aliases(column, rules))

    def damage(self, damage: Damage, column: Column, rows: Indices, rng: Stream) -> int:
        dirty = {}
        for row, value in damage.values(column, rows):
            for alias in self._aliases(column, damage.rules):
                if (wrong := alias.rewrite.apply(value)) and alias.undo.apply(wrong) == value:
                    dirty[row] = wrong
        return damage.write(self.mark(), column, dirty)

    def mend(self, view: View, column: Column) -> Mending:
        for alias in self._aliases(column, view.rules):
            values = filter(None, dict.fromkeys(view.table[column.name].tolist()))
            yield from remap(column, {v: right for v in values if (right := alias.undo.apply(v))})

    def _aliases(self, column: Column, rules: Rules) -> list[Alias]:
        """Without options of its own, it uses every `alias` rule of the column."""
        declared = [rule for rule in rules.about(column.name) if isinstance(rule, Alias)]
        return [a for a in declared if not self.model_fields_set or a.rewrite == self.rewrite()]
