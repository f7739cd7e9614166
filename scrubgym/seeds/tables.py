"""Draws a clean table, with the tables that it refers to."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace

import numpy as np

from scrubgym.core.limits import MAX_ROWS
from scrubgym.core.streams import Stream
from scrubgym.recipes.columns import IdSpec, id_pattern
from scrubgym.recipes.dataset import Dataset
from scrubgym.seeds.drawing import ColumnDrawing
from scrubgym.seeds.sampling import consistent_sample
from scrubgym.seeds.sources import Portion, referred_to, sample_source, source_rows
from scrubgym.tables.checking import Checker, repeats
from scrubgym.tables.columns import Column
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
        """Draw a table. `names` must include the columns that they depend on.

        Its rows are in random order, unless a rule is about their order.
        """
        spec, rng = self.dataset.tables[name], self.rng.fork("table", name)
        rules = self.dataset.rules[name].renamed({n: n for n in names or spec.columns})
        size = rng.randint(*(rows or spec.rows))
        seed = self._sampled(rules, size, rng) if spec.source else self._drawn(rules, size, rng)
        distinct = bool(rules.key) or not repeats(seed.table.tuples()).any()
        return replace(seed, rules=replace(seed.rules, distinct=distinct))

    def parent(self, name: str) -> TableSeed:
        """Return a context table. A drawn one lacks its totals, whose rows are not drawn yet."""
        if name not in self._parents:
            spec, summaries = self.dataset.tables[name], self.dataset.summaries(name)
            self._parents[name] = (
                TableSeed(self.dataset.rules[name], source_rows(self.dataset, name).usable, {})
                if spec.source
                else self.seed(name, names=[n for n in spec.columns if n not in summaries])
            )
        return self._parents[name]

    def _sampled(self, rules: Rules, size: int, rng: Stream) -> TableSeed:
        context = {other: self.parent(other).table for other in rules.context_tables}
        sampled = sample_source(self.dataset, rules.table, size, self.portion, rng)
        table = Table.numbered({column: sampled[column] for column in rules.by_name})
        rules, table = consistent_sample(rules, table, context)
        return TableSeed(rules, table, referred_to(rules, table, context))

    def _drawn(self, rules: Rules, size: int, rng: Stream) -> TableSeed:
        spec, summaries = self.dataset.tables[rules.table], self.dataset.summaries(rules.table)
        table, settled = Table({}, np.arange(1, size + 1)), dict[str, Column]()
        context: dict[str, TableSeed] = {}
        names = filter(rules.by_name.__contains__, spec.drawing_order)
        for name in sorted(names, key=summaries.__contains__):
            about = rules.about(name)
            for other in (t for rule in about for t in rule.tables if t not in context):
                so_far = TableSeed(replace(rules, columns=tuple(settled.values())), table, {})
                context[other] = self._related(other, so_far)
            own, declared = rng.fork("column", name), spec.columns[name]
            column = rules[name]
            if isinstance(declared, IdSpec) and not declared.pattern and size > spec.rows[1]:
                column = replace(column, pattern=id_pattern(rules.table, size))
            drawing = ColumnDrawing(column, declared, size, self._locale, own, context)
            table = table.with_cells({name: drawing.cells(about, table)})
            settled[name] = drawing.column
        table = Table.numbered({name: table[name] for name in rules.by_name})
        if len(rules.key) > 1:
            table = _first_of_each_key(table, rules)
        rules = replace(rules, columns=tuple(settled[name] for name in rules.by_name))
        return TableSeed(rules, table, {n: context[n].table for n in rules.context_tables})

    def _related(self, name: str, own: TableSeed) -> TableSeed:
        """Return a parent of a table that is being drawn, or draw a child that refers to it."""
        order, tables = list(self.dataset.tables), self.dataset.tables
        if order.index(name) < order.index(own.rules.table):
            return self.parent(name)
        self._parents[own.rules.table] = own
        # A task that changes the number of rows keeps the number of children for each.
        scale = 2 * len(own.table) / sum(tables[own.rules.table].rows)
        low, high = (min(MAX_ROWS, max(1, round(end * scale))) for end in tables[name].rows)
        return self.seed(name, (low, high))


def _first_of_each_key(table: Table, rules: Rules) -> Table:
    first = {key: row for row, key in reversed(list(enumerate(table.tuples(rules.key))))}
    return Table.numbered(table.take(np.array(sorted(first.values()))).columns)


def seed_problems(seed: TableSeed) -> list[str]:
    breaches = Checker(seed.rules, seed.context).breaches(seed.table)
    return [f"{breach.count} rows break the rule that {breach.rule}" for breach in breaches]
