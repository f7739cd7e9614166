from scrubgym.core.streams import Stream
from scrubgym.corruptions.tables.base import Mending, RowCorruption, Stage
from scrubgym.corruptions.tables.damage import Damage
from scrubgym.corruptions.tables.view import View
from scrubgym.tables.actions import act
from scrubgym.tables.rules import Rules
from scrubgym.tables.text import fold


class NearDuplicate(RowCorruption):
    """A row entered a second time, less carefully: the same key, with stray spaces or a gap."""

    kind = "near_duplicate"
    witness = "the key, once its whitespace and case are ignored"
    stage = Stage.COPIES
    topic = "duplicate"
    operations = ("deduplicate",)
    routine = True

    def fits(self, rules: Rules) -> bool:
        return 0 < len(rules.key) < len(rules.columns)

    def add(self, damage: Damage, row: int, rng: Stream) -> None:
        copy = {name: cells[row] for name, cells in damage.clean.columns.items()}
        key = damage.rules[rng.choice(damage.rules.key)]
        spellings = [copy[key.name], f"{copy[key.name]} "]
        if key.letter_case:
            spellings.append(copy[key.name].swapcase())
        copy[key.name] = rng.choice(spellings)
        if filled := [
            name for name, value in copy.items() if value and name not in damage.rules.key
        ]:
            name = rng.choice(filled)
            copy[name] = rng.choice((None, f" {copy[name]}"))
        damage.add_row(self.mark(), list(copy.values()), row)

    def mend_all(self, view: View) -> Mending:
        whole = filter(all, view.table.tuples(view.rules.key))
        keys = [tuple(fold(str(part)) for part in key) for key in whole]
        if len(set(keys)) < len(keys):
            yield act("deduplicate", key=list(view.rules.key))
