import re
from collections import defaultdict
from decimal import ROUND_HALF_UP, Context

from scrubgym.core.streams import Stream
from scrubgym.corruptions.tables.base import Candidates, Mending, RowCorruption, Stage
from scrubgym.corruptions.tables.damage import Damage
from scrubgym.corruptions.tables.view import View, drop_rows
from scrubgym.tables import numbers
from scrubgym.tables.columns import Column
from scrubgym.tables.patterns import shape
from scrubgym.tables.rules import Rules
from scrubgym.tables.table import Cell, Table

_MIN_CONFLICTS, _MAX_CONFLICTS = 2, 3
_MINUTES_AND_SECONDS = re.compile(r"(?<=[ T][0-9]{2}):[0-9]{2}:[0-9]{2}")


class ConflictingDuplicate(RowCorruption):
    """A row entered again under its key, with valid but rounded values: `120.00` for `119.75`.

    Every second copy comes before its original, and each differs in several cells. Keeping the
    first or the last row of each key therefore spoils as many units as it repairs, or more.
    """

    kind = "conflicting_duplicate"
    witness = "the key, and the other copy, whose values round to this one's"
    stage = Stage.COPIES
    topic = "duplicate"
    operations = ("correct_values",)

    def fits(self, rules: Rules) -> bool:
        return bool(rules.key) and len(_roundable(rules)) >= _MIN_CONFLICTS

    def inject(
        self, damage: Damage, at: str | None, rows: Candidates, count: int, rng: Stream
    ) -> int:
        done = 0
        while len(batch := rows.take(count - done)):
            for row in batch.tolist():
                if len(_rounded_cells(damage, row)) >= _MIN_CONFLICTS:
                    self.add(damage, row, rng)
                    done += 1
        return done

    def add(self, damage: Damage, row: int, rng: Stream) -> None:
        copy = {name: cells[row] for name, cells in damage.clean.columns.items()}
        rounded = list(_rounded_cells(damage, row).items())
        copy |= rng.sample(rounded, min(len(rounded), _MAX_CONFLICTS))
        before = damage.units_by_kind().get(self.kind, 0) % 2 == 0
        damage.add_row(self.mark(), list(copy.values()), row, before=before)

    def mend_all(self, view: View) -> Mending:
        if not self.fits(view.rules):
            return
        table, by_key = view.table, defaultdict(list)
        for row, key in enumerate(table.tuples(view.rules.key)):
            by_key[key].append(row)
        copies = [
            int(table.ids[copy])
            for key, rows in by_key.items()
            if len(rows) == 2 and all(key)
            for copy, original in (rows, rows[::-1])
            if _is_rounded_copy(table, view.rules, copy, original)
        ]
        yield from drop_rows(sorted(copies))


def _roundable(rules: Rules) -> list[Column]:
    identifiers = {*rules.key, *(rule.column for rule in rules.references)}
    return [c for c in rules.columns if (c.is_number or c.is_date) and c.name not in identifiers]


def _rounded_cells(damage: Damage, row: int) -> dict[str, str]:
    """Return the rounded values of a row that nothing but the original would show to be wrong."""
    found = {}
    for column in _roundable(damage.rules):
        value = damage.clean[column.name][row]
        rounded = _rounded(value, column)
        if rounded and rounded != value and shape(rounded) == shape(value):
            found[column.name] = rounded
    return {name: value for name, value in found.items() if damage.rules[name].admits(value)}


def _rounded(value: Cell, column: Column) -> str | None:
    """Drop up to two significant digits of a number, the day of a date, or a time's minutes."""
    if value is None or not column.is_typed(value):
        return None
    if column.is_date:
        is_time = column.type == "datetime"
        return _MINUTES_AND_SECONDS.sub(":00:00", value) if is_time else f"{value[:-2]}01"
    if (number := numbers.exact(value)) is None:
        return None
    digits = len(number.normalize(numbers.EXACT).as_tuple().digits)
    rounded = Context(prec=max(1, digits - 2), rounding=ROUND_HALF_UP).plus(number)
    return numbers.write(rounded, numbers.decimals_in(value))


def _is_rounded_copy(table: Table, rules: Rules, copy: int, original: int) -> bool:
    differing = [name for name, cells in table.columns.items() if cells[copy] != cells[original]]
    return bool(differing) and all(
        (rules[name].is_number or rules[name].is_date)
        and table[name][copy] is not None
        and table[name][copy] == _rounded(table[name][original], rules[name])
        for name in differing
    )
