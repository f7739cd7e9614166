"""Draws one column of a clean table: on its own, or through the rules that are about it."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from scrubgym.core.streams import Stream
from scrubgym.recipes.columns import (
    AnyColumn,
    BoolSpec,
    ChoiceSpec,
    DateSpec,
    NumberSpec,
    TextSpec,
)
from scrubgym.seeds import columns
from scrubgym.tables.columns import Column
from scrubgym.tables.rules import Rule
from scrubgym.tables.rules.foreign import Foreign
from scrubgym.tables.table import Cells, Context, Table
from scrubgym.tables.task import TableSeed


@dataclass
class ColumnDrawing:
    """The `Drawing` that a rule is given."""

    column: Column
    """Once `cells` has run, it has the labels that were drawn for this task."""
    spec: AnyColumn
    size: int
    locale: str
    rng: Stream
    parents: Mapping[str, TableSeed]

    def cells(self, rules: Sequence[Rule], table: Table) -> Cells:
        """Return the column's clean values. Its rules generate them in turn."""
        if isinstance(self.spec, ChoiceSpec):
            self.column = columns.with_labels(self.column, self.spec, self.locale, self.rng)
        for rule in rules:
            self.column = rule.settled(self.column, self)
            table = table.with_cells({rule.column: rule.generate(table, self.column, self)})
        cells = table[self.column.name] if rules else self.values()
        if self.spec.nullable:
            cells = cells.copy()
            cells[self.rng.numpy.random(self.size) < self.spec.nullable] = None
        return cells

    @property
    def context(self) -> Context:
        return {name: parent.table for name, parent in self.parents.items()}

    def values(self) -> Cells:
        return self.gather(self._draw())

    def gather(self, draw: columns.Draw) -> Cells:
        return columns.gather(self.column, self.size, draw)

    def dates_from(self, earliest: Cells, within: int | None) -> Cells:
        return columns.moments(self.column, self.rng, earliest, within)(self.size)

    def column_of(self, source: Foreign) -> Column:
        return self.parents[source.table].rules[source.column]

    def _draw(self) -> columns.Draw:
        match self.spec:
            case TextSpec():
                return columns.texts(self.column, self.spec, self.size, self.locale, self.rng)
            case ChoiceSpec() | BoolSpec():
                return columns.labels(self.column, self.spec, self.rng)
            case NumberSpec():
                return columns.numbers(self.column, self.spec, self.rng)
            case DateSpec():
                return columns.moments(self.column, self.rng)
        return columns.codes(self.column, self.rng)
