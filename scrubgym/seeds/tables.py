"""Draws a clean table, with the tables that it refers to."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace

import numpy as np

from scrubgym.core.streams import Stream
from scrubgym.recipes.dataset import Dataset
from scrubgym.seeds.drawing import ColumnDrawing
from scrubgym.seeds.sources import Portion, referred_to, sample_source, source_rows
from scrubgym.tables.checking import Checker, repeats
from scrubgym.tables.rules import Rules
from scrubgym.tables.table import Table
from scrubgym.tables.task import TableSeed


@dataclass
class Seeder:
    """Draws the tables of one task, all in one locale and each parent table only once."""

    dataset: Dataset
    rng: Stream
    portion: Portion
    _parents: dict[str, TableSeed] = field(default_factory=dict)

    def __post_init__(self) -> None:
        self._locale = self.rng.fork("locale").choice(self.dataset.locales)

    def seed(
        self, name: str, rows: tuple[int, int] | None = None, names: Sequence[str] | None = None
    ) -> TableSeed:
        """Draw a table in random row order. `names` must include the columns they depend on."""
        spec, rng = self.dataset.tables[name], self.rng.fork("table", name)
        rules = self.dataset.rules[name].renamed({n: n for n in names or spec.columns})
        size = rng.randint(*(rows or spec.rows))
        context = {other: self.parent(other).table for other in rules.context_tables}
        if spec.source:
            sampled = sample_source(self.dataset, name, size, self.portion, rng)
            table = Table.numbered({column: sampled[column] for column in rules.by_name})
            context = dict(referred_to(rules, table, context))
        else:
            rules, table = self._drawn(rules, size, rng)
        distinct = bool(rules.key) or not repeats(table.tuples()).any()
        return TableSeed(replace(rules, distinct=distinct), table, context)

    def parent(self, name: str) -> TableSeed:
        if name not in self._parents:
            self._parents[name] = (
                TableSeed(self.dataset.rules[name], source_rows(self.dataset, name).usable, {})
                if self.dataset.tables[name].source
                else self.seed(name)
            )
        return self._parents[name]

    def _drawn(self, rules: Rules, size: int, rng: Stream) -> tuple[Rules, Table]:
        spec = self.dataset.tables[rules.table]
        parents = {name: self.parent(name) for name in rules.context_tables}
        table, settled = Table({}, np.arange(1, size + 1)), {}
        for name in filter(rules.by_name.__contains__, spec.drawing_order):
            own = rng.fork("column", name)
            drawing = ColumnDrawing(
                rules[name], spec.columns[name], size, self._locale, own, parents
            )
            table = table.with_cells({name: drawing.cells(rules.about(name), table)})
            settled[name] = drawing.column
        table = Table.numbered({name: table[name] for name in rules.by_name})
        if len(rules.key) > 1:
            table = _first_of_each_key(table, rules)
        return replace(rules, columns=tuple(settled[name] for name in rules.by_name)), table


def _first_of_each_key(table: Table, rules: Rules) -> Table:
    first = {key: row for row, key in reversed(list(enumerate(table.tuples(rules.key))))}
    return Table.numbered(table.take(np.array(sorted(first.values()))).columns)


def seed_problems(seed: TableSeed) -> list[str]:
    breaches = Checker(seed.rules, seed.context).breaches(seed.table)
    return [f"{breach.count} rows break the rule that {breach.rule}" for breach in breaches]
