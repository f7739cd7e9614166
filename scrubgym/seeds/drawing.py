"""Draws one column of a clean table: on its own, or through the rules that are about it."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np

from scrubgym.core.streams import Stream
from scrubgym.errors import ScrubgymError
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
from scrubgym.tables.table import Cells, Context, Table, is_null
from scrubgym.tables.task import TableSeed

_NO_VALUE = "no value in some rows. Look for a division by zero, or a key that has no row."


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
        if isinstance(self.spec, TextSpec) and self.locale in self.spec.patterns:
            self.column = replace(self.column, pattern=self.spec.patterns[self.locale])
        for rule in rules:
            self.column = rule.settled(self.column, self)
            table = table.with_cells({rule.column: rule.generate(table, self.column, self)})
        if rules:
            self._check(rules, table)
        cells = table[self.column.name] if rules else self.values()
        return self._with_gaps(cells, rules, table) if self.spec.nullable else cells

    @property
    def context(self) -> Context:
        return {name: parent.table for name, parent in self.parents.items()}

    def values(self) -> Cells:
        return self.gather(self._draw())

    def gather(self, draw: columns.Draw) -> Cells:
        return columns.gather(self.column, self.size, draw)

    def dates_from(self, earliest: Cells, within: int | None) -> Cells:
        return columns.moments(self.column, self.rng, self._zone, earliest, within)(self.size)

    def column_of(self, source: Foreign) -> Column:
        return self.parents[source.table].rules[source.column]

    def sized(self, rows: int) -> "ColumnDrawing":
        return replace(self, size=rows)

    @property
    def _zone(self) -> str:
        return (self.spec.zone or "Z") if isinstance(self.spec, DateSpec) else "Z"

    def _with_gaps(self, cells: Cells, rules: Sequence[Rule], table: Table) -> Cells:
        """Empty the declared share of the cells, apart from those that a rule needs."""
        gapped = cells.copy()
        gapped[self.rng.numpy.random(self.size) < self.spec.nullable] = None
        for rule in rules:
            needed = rule.broken(table.with_cells({rule.column: gapped}), self.column, self.context)
            gapped = np.where(needed, cells, gapped)
        return gapped

    def _check(self, rules: Sequence[Rule], table: Table) -> None:
        """A recipe cannot always show that a column's rules agree, so its values must."""
        column, cells = self.column, table[self.column.name]
        if (wrong := ~column.admitted(cells) & ~(is_null(cells) & column.nullable)).any():
            got = cells[wrong][0]
            raise ScrubgymError(
                f"The rules of the column {column.name!r} give "
                + (f"{got}, but it holds: {column.describe_values()}." if got else _NO_VALUE)
            )
        for rule in rules[:-1]:
            if rule.broken(table, column, self.context).any():
                raise ScrubgymError(
                    f"The later rules of the column {column.name!r} give values that break "
                    f"this one: {rule.describe()[:200]}."
                )

    def _draw(self) -> columns.Draw:
        match self.spec:
            case TextSpec():
                return columns.texts(self.column, self.spec, self.size, self.locale, self.rng)
            case ChoiceSpec() | BoolSpec():
                return columns.labels(self.column, self.spec, self.rng)
            case NumberSpec():
                return columns.numbers(self.column, self.spec, self.rng)
            case DateSpec():
                return columns.moments(self.column, self.rng, self._zone)
        return columns.codes(self.column, self.rng)
