"""How a recipe writes a rule, and what the rule can learn there about the tables."""

from abc import abstractmethod
from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Annotated, Any, ClassVar

from pydantic import AfterValidator, BaseModel, BeforeValidator, ConfigDict, Field, WithJsonSchema

from scrubgym.errors import suggest
from scrubgym.tables.arithmetic import parsed
from scrubgym.tables.columns import Column
from scrubgym.tables.expressions import Expression
from scrubgym.tables.rules.foreign import Foreign

if TYPE_CHECKING:
    from scrubgym.tables.rules.base import Rule
    from scrubgym.tables.rules.ruleset import Rules


def _as_list(names: Any) -> Any:
    return [names] if isinstance(names, str) else names


ColumnNames = Annotated[
    tuple[str, ...],
    BeforeValidator(_as_list),
    WithJsonSchema({"type": ["string", "array"], "items": {"type": "string"}}),
]
FormulaText = Annotated[str, Field(max_length=500), AfterValidator(lambda t: parsed(t).text())]
ConditionText = Annotated[
    str, Field(max_length=2000), AfterValidator(lambda text: parsed(text, "condition").text())
]


@dataclass(frozen=True)
class Schema:
    """What is known of a table, and of the tables above it, while its rules are being read."""

    names: Collection[str]
    """The names of all the table's columns."""
    references: Mapping[str, str]
    """For each `ref` column, the table that it refers to."""
    untyped: Collection[str] = ()
    """The `ref` and `lookup` columns, which take their type from their rule."""
    key: tuple[str, ...] = ()
    table: str = ""
    columns: dict[str, Column] = field(default_factory=dict)
    """The columns that are read so far. All that the declaration `needs` are among them."""
    tables: Mapping[str, "Rules"] = field(default_factory=dict)
    """The tables that are declared above this one."""
    below: Mapping[str, "Schema"] = field(default_factory=dict)
    """The names and references of the tables that are declared below this one."""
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
        return self.matched(parent.table, (via,), parent.key, taken)

    def matched(self, table: str, of: tuple[str, ...], key: tuple[str, ...], taken: str) -> Foreign:
        """Return a column of an earlier table, whose columns `key` match this table's `of`."""
        if len(key) != len(of):
            raise ValueError(f"give `key`: a column of {table!r} for each column of `of`.")
        for name in key:
            self.column_in(table, name)
        if self.column_in(table, taken).nullable:
            raise ValueError(f"it depends on {table}.{taken}, which may be empty.")
        if not self.is_drawn and table not in self.sourced:
            raise ValueError(f"this table has a `source`, so {table!r} needs one too.")
        return Foreign(table, key[0] if len(key) == 1 else key, taken)

    def column_in(self, table: str, name: str) -> Column:
        """Return a column of an earlier table. Raises ValueError if it has none of that name."""
        if name not in (columns := self.above(table).by_name):
            raise ValueError(
                f"the table {table!r} has no column {name!r}. {suggest(name, columns)}"
            )
        return columns[name]

    def may_leave_empty(self, inputs: Iterable[Column]) -> bool:
        """Whether a column that is worked out from these can have empty cells in clean data."""
        return not self.is_drawn or any(column.nullable for column in inputs)

    def check_inputs(self, expression: Expression) -> None:
        """Raise ValueError if an expression uses a column as something that it is not."""
        if not expression.kinds:
            raise ValueError(f"{expression.text()} reads no column.")
        for name, kind in expression.kinds.items():
            column = self.columns[name]
            held = "number" if column.is_number else "date" if column.is_date else "text"
            if kind != held and name not in expression.untyped:
                raise ValueError(f"{name!r} is not a {kind} column.")
        for name, label in expression.labels:
            labels = self.columns[name].labels
            if label not in (labels or [label]) or (labels is None and label == "true"):
                hint = suggest(label, labels or ())
                raise ValueError(f"{label!r} is not a label of {name!r}. {hint}")

    def column_of(self, source: Foreign) -> Column:
        """Return the rules of a column of an earlier table."""
        return self.tables[source.table][source.column]


class Declaration(BaseModel):
    """A rule as an entry of a table's `rules`. The fields are the keys that the entry may have."""

    model_config = ConfigDict(extra="forbid", frozen=True, defer_build=True)

    fills: ClassVar[bool] = True
    """The rule generates its column without `Drawing.values`, so the column needs no range."""
    allows_empty_inputs: ClassVar[bool] = False
    """The rule leaves a nullable column empty in the rows where one of its inputs is."""

    column: str = Field(description="The column that the rule is about.")
    when: ConditionText | None = Field(None, description="The rule holds only where this does.")

    @abstractmethod
    def needs(self, schema: Schema) -> tuple[str, ...]:
        """Return the other columns of the table that must be drawn before this one."""

    @abstractmethod
    def declare(self, column: Column, schema: Schema) -> tuple["Rule", Column]:
        """Return the rule, and its column with whatever the rule implies for it, such as a range.

        Raises ValueError, with a sentence for the recipe's author, if the rule cannot hold.
        """

    def check(self, tables: Mapping[str, "Rules"]) -> None:
        """Raise ValueError for a mistake that shows only once every table has been read."""

    def all_needs(self, schema: Schema) -> tuple[str, ...]:
        """Return the columns that the rule `needs`, and those that its condition reads."""
        return (*self.needs(schema), *(parsed(self.when, "condition").kinds if self.when else ()))

    def refuse_fill_policy(self, column: Column, *, may_be_empty: bool = False) -> None:
        """Raise ValueError if a column whose every value the rule gives has an `if_lost`."""
        if column.if_lost and not (self.when or (may_be_empty and column.nullable)):
            raise ValueError("it can always be worked out; drop `nullable` and `if_lost`.")


class PresenceDeclaration(Declaration):
    """Declares a rule about where a nullable column has a value."""

    def needs(self, schema: Schema) -> tuple[str, ...]:
        return ()

    def check_column(self, column: Column) -> None:
        if self.when is None:
            raise ValueError("give `when`, the condition under which this holds.")
        if not column.nullable:
            raise ValueError(f"give {column.name!r} `nullable` or `if_lost: empty`.")


def require_numbers(*columns: Column) -> None:
    if other := [column.name for column in columns if not column.is_number]:
        raise ValueError(f"{other[0]!r} is not a number column.")
