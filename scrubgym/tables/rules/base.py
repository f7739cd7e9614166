"""What a rule provides: its check, its wording, its values, its expectation and its repair."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Hashable, Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, ClassVar, Literal, Protocol, Self

import numpy as np
from numpy.typing import NDArray

from scrubgym.core.bundle import Expectation
from scrubgym.core.streams import Stream
from scrubgym.tables.columns import Column, FillPolicy
from scrubgym.tables.rules.declaration import Declaration
from scrubgym.tables.rules.foreign import Foreign
from scrubgym.tables.rules.groups import Neighbourhood
from scrubgym.tables.table import Cells, Context, Indices, Mask, Table, cells_of, is_null

Aspect = Literal["labels", "patterns", "case", "lookups", "formulas", "dates"]
"""A kind of rule that a brief can leave unstated, for the agent to infer from the data."""

Scope = Literal["row", "tables", "group", "series"]
"""What a rule reads in order to judge a row: that row alone, that row and context tables, the
other rows of its group, or the rows before and after it."""

Names = Mapping[str, str]


class Drawing(Protocol):
    """What a rule can use while it generates the clean values of its column."""

    @property
    def rng(self) -> Stream:
        """The column's own random stream."""

    @property
    def context(self) -> Context:
        """The clean tables that the table's rules read."""

    def values(self) -> Cells:
        """Return a value for each row, drawn as the recipe declares the column."""

    def gather(self, draw: Callable[[int], Cells]) -> Cells:
        """Return a value for each row from `draw(count)`, all distinct in a unique column."""

    def dates_from(self, earliest: Cells, within: int | None) -> Cells:
        """Return a date for each row, from its earliest to `within` days after that."""

    def column_of(self, source: Foreign) -> Column:
        """Return a column of a context table, with the labels that were drawn for it."""

    def sized(self, rows: int) -> "Drawing":
        """Return the same for a part of the table that has this many rows."""


@dataclass(frozen=True)
class Rule(ABC):
    """A rule about one column. A subclass is a frozen dataclass, which a task stores as JSON.

    Methods take a table of text cells, which may be as dirty as an agent left it.
    """

    kind: ClassVar[str]
    """The name by which recipes and stored tasks know the rule."""
    declaration: ClassVar[type[Declaration]]
    """How a recipe writes it."""
    input_fields: ClassVar[tuple[str, ...]] = ()
    """The fields that each name one or more other columns of the same table."""

    column: str

    @property
    def rule(self) -> str:
        """The kind, under the name that it has in JSON."""
        return self.kind

    # What it reads.

    @cached_property
    def inputs(self) -> tuple[str, ...]:
        """The other columns of the table that the rule reads."""
        held = (getattr(self, name) for name in self.input_fields)
        return tuple(n for names in held for n in ([names] if isinstance(names, str) else names))

    @property
    def tables(self) -> tuple[str, ...]:
        """The context tables that the rule reads."""
        return ()

    @property
    def scope(self) -> Scope:
        """What the rule reads. One that compares rows overrides this with `group` or `series`."""
        return "tables" if self.tables else "row"

    @property
    def is_conditional(self) -> bool:
        """Whether the rule holds only where a `when` condition does."""
        return False

    @property
    def ties_cells(self) -> bool:
        """Whether a change to one of its cells can affect another, or depend on another."""
        return True

    @property
    def copied_from(self) -> Foreign | None:
        """The column of a context table whose values this rule's column holds, if there is one."""
        return None

    def renamed(self, names: Names) -> Self:
        """Return the same rule for columns of new names, which `names` gives by their old ones."""
        changes: dict[str, Any] = {}
        for name in ("column", *self.input_fields):
            old = getattr(self, name)
            changes[name] = names[old] if isinstance(old, str) else tuple(names[n] for n in old)
        return replace(self, **changes)

    # Wording and checking.

    @abstractmethod
    def describe(self) -> str:
        """Return the rule as a sentence of the brief, without its full stop."""

    @property
    def conventions(self) -> tuple[str, ...]:
        """Sentences that the brief needs once, such as which cell to blame if the rule fails."""
        return ()

    @abstractmethod
    def broken(self, table: Table, column: Column, context: Context) -> Mask:
        """Return the rows that break the rule. A row whose cells cannot be read breaks nothing."""

    def expectation(self, helper: str) -> Expectation:
        """Return the rule for Great Expectations. The column `helper` holds its `helper_values`."""
        arguments = {"column": helper, "value_set": ["holds"]}
        return Expectation("expect_column_values_to_be_in_set", arguments, self.describe())

    def helper_values(self, table: Table, column: Column, context: Context) -> NDArray[Any]:
        """Return what the expectation needs beside the output's columns, a value for each row."""
        return cells_of(("holds", "broken"))[self.broken(table, column, context).astype(np.intp)]

    # Generating.

    def settled(self, column: Column, drawing: Drawing) -> Column:
        """Return the column with anything that depends on this task's context tables."""
        return column

    @abstractmethod
    def generate(self, table: Table, column: Column, drawing: Drawing) -> Cells:
        """Return clean values for the column. `table` has the inputs.

        It has the column too if an earlier rule generated it, and that rule must still hold.
        """

    # Sampling from a file.

    def narrowed(self, table: Table, column: Column) -> Self:
        """Return the rule as it applies to a sample of a file's rows."""
        return self

    def consistent_rows(self, table: Table, column: Column, context: Context) -> Mask:
        """Return the rows of a sample to keep, so that the rule holds in what is left."""
        return ~self.broken(table, column, context)

    def rows_read(self, table: Table, context: Context) -> dict[str, Mask]:
        """Return the rows of each context table that a task on these rows needs."""
        return {name: np.ones(len(context[name]), np.bool_) for name in self.tables}

    # Witnessing and repairing.

    def solves(self, name: str) -> bool:
        """Whether the rule can give a lost value of this column back. If so, define `solve`."""
        return False

    def solve(self, table: Table, column: Column, context: Context) -> Cells:
        """Return each cell of a column as the other cells give it, or None where they do not."""
        raise NotImplementedError(f"The rule {self.kind!r} gives no values.")

    def solve_rows(self, table: Table, column: Column, context: Context, rows: Indices) -> Cells:
        """Return what `solve` gives for the rows at these positions."""
        if self.scope in ("row", "tables"):
            return self.solve(table.take(rows), column, context)
        return self.solve(table, column, context)[rows]

    def neighbourhood(self, table: Table) -> Neighbourhood | None:
        """Return which other rows `solve` reads for each row. Faults leave those intact."""
        return None

    def blames(self, name: str) -> bool:
        """Whether the rule can show that a valid value of this column is wrong, and `solve` it."""
        return name == self.column and self.solves(name)

    def blamed(self, table: Table, column: Column, context: Context) -> Mask:
        """Return the rows in which the rule shows that this column's value is wrong."""
        return self.broken(table, column, context)

    @property
    def policy(self) -> FillPolicy | None:
        """What the answer holds where a value that the rule requires is gone for good."""
        return None

    def repair(self, name: str) -> dict[str, Any]:
        """Return the parameters with which `correct_values` works a column out from this rule."""
        return {"rule": self.kind}

    # Being left out of the brief.

    @property
    def aspect(self) -> Aspect | None:
        """The aspect under which a brief may leave the rule out. None if it is always stated."""
        return None

    @property
    def keyed_by(self) -> tuple[str, ...]:
        """The columns for each of whose values the rule has an entry, as a lookup has."""
        return ()

    @property
    def signature(self) -> Hashable:
        """What a rule that was found in the data must share with this one to be the same rule."""
        return self.kind, self.column, frozenset(self.inputs)


@dataclass(frozen=True)
class ComputedRule(Rule):
    """A rule that gives its column's values. A subclass needs only `describe` and `solve`."""

    @abstractmethod
    def solve(self, table: Table, column: Column, context: Context) -> Cells:
        """Return the column's right value for each row, or None where the inputs give none."""

    def solves(self, name: str) -> bool:
        """It gives its own column."""
        return name == self.column

    def broken(self, table: Table, column: Column, context: Context) -> Mask:
        """Return the rows that hold another valid value than `solve` gives, or a permitted gap."""
        cells, right = table[self.column], self.solve(table, column, context)
        broken: Mask = (cells != right) & ~is_null(right)
        for row in np.flatnonzero(broken).tolist():
            readable = column.nullable if cells[row] is None else column.admits(cells[row])
            broken[row] = readable and column.canonical(cells[row]) != column.canonical(right[row])
        return broken

    def generate(self, table: Table, column: Column, drawing: Drawing) -> Cells:
        """Return what `solve` gives."""
        return self.solve(table, column, drawing.context)


def equal_to_helper(rule: Rule, helper: str) -> Expectation:
    """Return the expectation of a rule whose helper column holds the right values."""
    arguments = {"column_A": rule.column, "column_B": helper}
    return Expectation("expect_column_pair_values_to_be_equal", arguments, rule.describe())
