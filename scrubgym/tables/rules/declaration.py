"""How a recipe writes a rule, and what the rule can learn there about the tables."""

from abc import abstractmethod
from collections.abc import Collection, Mapping
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, ClassVar

from pydantic import BaseModel, ConfigDict, Field

from scrubgym.errors import suggest
from scrubgym.tables.columns import Column
from scrubgym.tables.rules.foreign import Foreign

if TYPE_CHECKING:
    from scrubgym.tables.rules.base import Rule
    from scrubgym.tables.rules.ruleset import Rules


@dataclass(frozen=True)
class Schema:
    """What is known of a table, and of the tables above it, while its rules are being read."""

    names: Collection[str]
    """The names of all the table's columns."""
    references: Mapping[str, str]
    """For each `ref` column, the table that it refers to."""
    untyped: Collection[str] = ()
    """The `ref` and `lookup` columns, which take their type from their rule."""
    table: str = ""
    columns: dict[str, Column] = field(default_factory=dict)
    """The columns that are read so far. All that the declaration `needs` are among them."""
    tables: Mapping[str, "Rules"] = field(default_factory=dict)
    """The tables that are declared above this one."""
    sourced: Collection[str] = ()
    """The tables whose rows come from a file."""

    @property
    def is_drawn(self) -> bool:
        """Whether the table's values are drawn, so that each column needs a range."""
        return self.table not in self.sourced

    def above(self, table: str) -> "Rules":
        """Return the rules of an earlier table. Raises ValueError if there is none of that name."""
        if table not in self.tables:
            hint = suggest(table, self.tables)
            raise ValueError(f"no table {table!r} is declared above this. {hint}")
        return self.tables[table]

    def foreign(self, via: str, taken: str) -> Foreign:
        """Return a column of the row that the `ref` column `via` refers to. It is never empty."""
        if via not in self.references:
            raise ValueError(f"`take` needs {via!r} to be a `ref` column.")
        parent = self.above(self.references[via])
        if taken not in parent.by_name:
            hint = suggest(taken, parent.by_name)
            raise ValueError(f"the table {parent.table!r} has no column {taken!r}. {hint}")
        if parent[taken].nullable:
            raise ValueError(f"it depends on {parent.table}.{taken}, which may be empty.")
        return Foreign(parent.table, parent.key[0], taken)

    def column_of(self, source: Foreign) -> Column:
        """Return the rules of a column of an earlier table."""
        return self.tables[source.table][source.column]


class Declaration(BaseModel):
    """A rule as an entry of a table's `rules`. The fields are the keys that the entry may have."""

    model_config = ConfigDict(extra="forbid", frozen=True, defer_build=True)

    fills: ClassVar[bool] = True
    """The rule generates its column without `Drawing.values`, so the column needs no range."""

    column: str = Field(description="The column that the rule is about.")

    @abstractmethod
    def needs(self, schema: Schema) -> tuple[str, ...]:
        """Return the other columns of the table that must be drawn before this one."""

    @abstractmethod
    def declare(self, column: Column, schema: Schema) -> tuple["Rule", Column]:
        """Return the rule, and its column with whatever the rule implies for it, such as a range.

        Raises ValueError, with a sentence for the recipe's author, if the rule cannot hold.
        """


def refuse_fill_policy(column: Column) -> None:
    """For rules that give every value of their column, which is therefore never lost."""
    if column.if_lost:
        raise ValueError("it can always be worked out; drop `nullable` and `if_lost`.")
