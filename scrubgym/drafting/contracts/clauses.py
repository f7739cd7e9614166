"""What a contract demands, in terms that are common to every format."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Literal, Self

from scrubgym.drafting.conditions import Condition

Kind = Literal["text", "int", "float", "bool", "date", "datetime"]


@dataclass(frozen=True)
class Clause:
    """One demand on a table."""

    name: str
    """What the contract calls it, such as `not_null`."""
    columns: tuple[str, ...]
    when: Condition | None = field(default=None, kw_only=True)

    @property
    def column(self) -> str:
        return self.columns[0]

    @property
    def reads(self) -> tuple[str, ...]:
        return (*self.columns, *(self.when.columns if self.when else ()))

    def renamed(self, names: Mapping[str, str]) -> Self:
        columns = tuple(names.get(name, name) for name in self.columns)
        return replace(self, columns=columns, when=self.when and self.when.renamed(names))

    def __str__(self) -> str:
        return self.name + " on " * bool(self.columns) + ", ".join(map(repr, self.columns))


@dataclass(frozen=True)
class Unsupported(Clause):
    reason: str = "a recipe has no such rule"


@dataclass(frozen=True)
class Present(Clause):
    """The table has these columns, and with `only`, no others."""

    only: bool = False


@dataclass(frozen=True)
class EmptyAs(Clause):
    markers: tuple[str, ...]


@dataclass(frozen=True)
class OfType(Clause):
    kind: Kind
    written_as: str | tuple[str, ...] | None = None
    """The format of a date or a number, or the texts for true and false, as a recipe has them."""


@dataclass(frozen=True)
class Required(Clause):
    pass


@dataclass(frozen=True)
class Empty(Clause):
    pass


@dataclass(frozen=True)
class Unique(Clause):
    """No two rows have the same values in all of these columns."""

    primary: bool = False


@dataclass(frozen=True)
class OneOf(Clause):
    values: tuple[str, ...]


@dataclass(frozen=True)
class Between(Clause):
    low: str | None = None
    high: str | None = None
    strict_low: bool = False
    strict_high: bool = False


@dataclass(frozen=True)
class Matches(Clause):
    pattern: str
    """A regular expression for the whole value."""


@dataclass(frozen=True)
class Refers(Clause):
    table: str
    key: str


@dataclass(frozen=True)
class NotBefore(Clause):
    """The first column is never less than the second."""


@dataclass(frozen=True)
class Equals(Clause):
    """The first column is a formula of the others, which it names as `{0}`, `{1}` and so on."""

    formula: str


@dataclass(frozen=True)
class TableContract:
    name: str
    origin: Path
    """The file that holds the contract."""
    clauses: tuple[Clause, ...]
    data_name: str | None = None
    """The name of the data's file or table, without a suffix, if the contract gives one."""
    is_named: bool = True
    """False if the format has no name for the table, so that its columns must identify it."""

    @property
    def columns(self) -> list[str]:
        return list(dict.fromkeys(name for clause in self.clauses for name in clause.reads))


def anywhere(regex: str) -> str:
    """Turn an expression that may match any part of a value into one for the whole value."""
    regex = regex.removesuffix("\\Z") + "$" if regex.endswith("\\Z") else regex
    if "|" in regex:
        return f".*(?:{regex}).*"
    start = regex.removeprefix("^") if regex.startswith("^") else f".*{regex}"
    return start[:-1] if start.endswith("$") and not start.endswith("\\$") else f"{start}.*"


def of_length(low: str | None, high: str | None) -> str:
    return f".{{{low or 0},{high or ''}}}"
