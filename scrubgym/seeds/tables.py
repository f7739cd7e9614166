"""Draws a clean table, with the tables that it refers to."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace

import numpy as np

from scrubgym.core.streams import Stream
from scrubgym.recipes.columns import (
    AnyColumn,
    BoolSpec,
    ChoiceSpec,
    DateSpec,
    NumberSpec,
    TextSpec,
)
from scrubgym.recipes.dataset import Dataset, drawing_order
from scrubgym.seeds import columns
from scrubgym.seeds.sources import Portion, referred_to, sample_source, source_rows
from scrubgym.tables.checking import Checker, repeats
from scrubgym.tables.columns import Column
from scrubgym.tables.relations import After, Formula, Lookup, Reference, Relation
from scrubgym.tables.rules import Rules
from scrubgym.tables.table import Cells, Table, cells_of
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
        context = {
            rule.table: self.parent(rule.table).table
            for rule in rules.relations
            if isinstance(rule, Reference)
        }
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
        relations = {rule.column: rule for rule in rules.relations}
        table, settled = Table({}, np.arange(1, size + 1)), {}
        for name in filter(rules.by_name.__contains__, drawing_order(spec)):
            declared, own = spec.columns[name], rng.fork("column", name)
            column = self._settled(rules[name], declared, relations.get(name), own)
            if relation := relations.get(name):
                cells = self._related(column, declared, relation, table, own)
            else:
                cells = columns.gather(column, size, self._draw(column, declared, size, own))
            if declared.nullable:
                cells[own.numpy.random(size) < declared.nullable] = None
            table, settled[name] = table.with_cells({name: cells}), column
        table = Table.numbered({name: table[name] for name in rules.by_name})
        if len(rules.key) > 1:
            table = _first_of_each_key(table, rules)
        return replace(rules, columns=tuple(settled[name] for name in rules.by_name)), table

    def _settled(
        self, column: Column, spec: AnyColumn, relation: Relation | None, rng: Stream
    ) -> Column:
        """Return the column with its labels filled in, where they come from Faker."""
        if isinstance(spec, ChoiceSpec):
            return columns.with_labels(column, spec, self._locale, rng)
        if isinstance(relation, Lookup) and (source := relation.source):
            return replace(column, values=self.parent(source.table).rules[source.column].values)
        return column

    def _draw(self, column: Column, spec: AnyColumn, size: int, rng: Stream) -> columns.Draw:
        match spec:
            case TextSpec():
                return columns.texts(column, spec, size, self._locale, rng)
            case ChoiceSpec() | BoolSpec():
                return columns.labels(column, spec, rng)
            case NumberSpec():
                return columns.numbers(column, spec, rng)
            case DateSpec():
                return columns.moments(column, spec, rng)
        return columns.codes(column, rng)

    def _related(
        self, column: Column, spec: AnyColumn, relation: Relation, table: Table, rng: Stream
    ) -> Cells:
        context = {name: parent.table for name, parent in self._parents.items()}
        match relation, spec:
            case Reference(), _:
                keys = context[relation.table][relation.key]
                return columns.gather(column, len(table), lambda size: rng.numpy.choice(keys, size))
            case Lookup(), _:
                return relation.expected(table, context)
            case Formula(), _:
                return cells_of(relation.solve(column, table, row) for row in range(len(table)))
            case After(), DateSpec():
                earliest = relation.earliest(table, context)
                return columns.moments(column, spec, rng, earliest)(len(table))
        raise AssertionError(relation)


def _first_of_each_key(table: Table, rules: Rules) -> Table:
    first = {key: row for row, key in reversed(list(enumerate(table.tuples(rules.key))))}
    return Table.numbered(table.take(np.array(sorted(first.values()))).columns)


def seed_problems(seed: TableSeed) -> list[str]:
    breaches = Checker(seed.rules, seed.context).breaches(seed.table)
    return [f"{breach.count} rows break the rule that {breach.rule}" for breach in breaches]
