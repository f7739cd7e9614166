"""One table of a draft, while its rules are being found."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import Literal

import numpy as np

from scrubgym.drafting.formats import DateOrder, DecimalMark
from scrubgym.drafting.text import SpecKeys
from scrubgym.tables.arithmetic import parsed
from scrubgym.tables.files.base import StoredTable
from scrubgym.tables.files.options import DETECT, FileOptions
from scrubgym.tables.table import Cells, Table

Purpose = Literal["tasks", "pair", "cleaning"]

OF_ANY_TYPE = ("trim", "empty_as", "nullable")
_FEW_EMPTY = 0.02


@dataclass(frozen=True)
class ReadingOptions:
    """The options that control how types and rules are inferred from a file."""

    purpose: Purpose = "tasks"
    dates: DateOrder | None = None
    decimal: DecimalMark | None = None
    file: FileOptions = DETECT

    @property
    def min_type_share(self) -> float:
        """The share of a column's values that must be of a type. For a pair it is all of them."""
        return {"tasks": 0.95, "pair": 1.0, "cleaning": 0.75}[self.purpose]

    @property
    def min_rule_share(self) -> float:
        """The share of rows in which any other rule must hold."""
        return {"tasks": 0.98, "pair": 1.0, "cleaning": 0.95}[self.purpose]

    def misses_allowed(self, rows: int) -> float:
        return 0 if self.purpose == "pair" else max(rows >= 30, rows * (1 - self.min_rule_share))


@dataclass
class Profile:
    keys: SpecKeys
    valid: Cells
    """The cells in plain form, with None where one is empty or breaks the column's own rules."""
    remark: str | None = None
    doubt: bool = False
    """Whether the remark is about a guess or a change that the user must not miss."""
    declared: set[str] = field(default_factory=set)
    """The keys that a contract gave, and that nothing inferred may replace."""
    regular_gaps: bool = False
    """Whether another column shows where this one is empty, so that no gap is an error."""

    @property
    def type(self) -> str:
        return str(self.keys["type"])

    @property
    def is_filled(self) -> bool:
        """Whether so few cells are empty that they are errors if the column is in a relation."""
        return not self.regular_gaps and self.keys.get("nullable", 0) <= _FEW_EMPTY

    @property
    def spelling(self) -> SpecKeys:
        return {k: v for k, v in self.keys.items() if k in ("written_as", "unit", "fake")}

    def retype(self, **keys: object) -> None:
        """Replace the column's declaration, keeping the keys that apply to every type."""
        self.keys = keys | {k: v for k, v in self.keys.items() if k in OF_ANY_TYPE}


@dataclass
class DraftedRule:
    """An entry of a table's `rules`."""

    keys: SpecKeys
    inputs: tuple[str, ...]
    """The other columns of the table that it reads, those of its condition included."""
    misses: int = 0
    """How many records break it."""

    @property
    def column(self) -> str:
        return str(self.keys["column"])

    @property
    def gives_values(self) -> bool:
        return self.keys["rule"] not in ("required", "empty", "after", "ordered")


@dataclass
class Outline:
    name: str
    path: Path
    source_table: str | None
    stored: StoredTable
    in_database: bool = False
    profiles: dict[str, Profile] = field(default_factory=dict)
    rules: list[DraftedRule] = field(default_factory=list)
    records: Table = field(default_factory=lambda: Table({}, np.zeros(0, np.int64)))
    """The stored rows that the profiles describe, which are neither copies nor totals."""
    empty_as: dict[str, tuple[str, ...]] = field(default_factory=dict)
    """The texts that a contract says stand for an empty cell, by column."""
    dropped: dict[str, str] = field(default_factory=dict)
    """The columns that the recipe leaves out, each with the reason."""
    key: tuple[str, ...] = ()
    shared: str | None = None
    """Why every split may see the table as context, if it may."""
    notes: list[str] = field(default_factory=list)
    """What the user should know about the table as a whole, such as a rule that nearly holds."""

    @property
    def label(self) -> str:
        return self.source_table or self.path.name

    @property
    def rows(self) -> int:
        """The number of distinct records."""
        return max((len(profile.valid) for profile in self.profiles.values()), default=0)

    @property
    def parents(self) -> dict[str, str]:
        """The table that each `ref` column refers to."""
        return {name: p.keys["to"] for name, p in self.profiles.items() if p.type == "ref"}

    @property
    def valid(self) -> Table:
        """The records in plain form, with None where a cell breaks its column's own rules."""
        return Table({name: found.valid for name, found in self.profiles.items()}, self.records.ids)

    def tables_read(self, kind: str) -> list[str]:
        """Return the other tables that the rules of one kind read."""
        return [rule.keys["table"] for rule in self.rules if rule.keys["rule"] == kind]

    def inputs(self, name: str) -> list[str]:
        """Return the columns that the rules about this one read."""
        keys = self.profiles[name].keys
        single = [keys[key] for key in ("of", "after") if key in keys]
        terms = parsed(keys["formula"]).kinds if "formula" in keys else ()
        listed = (other for rule in self.rules if rule.column == name for other in rule.inputs)
        return [*single, *keys.get("sum", ()), *keys.get("product", ()), *terms, *listed]

    def is_derived(self, name: str) -> bool:
        """Whether a rule already gives the column's values."""
        in_keys = self.profiles[name].keys.keys() & {"of", "sum", "product", "formula"}
        return bool(in_keys) or any(r.column == name and r.gives_values for r in self.rules)

    @property
    def related(self) -> set[str]:
        """The columns that a rule ties to another."""
        tied = {n for name in self.profiles if (ins := self.inputs(name)) for n in (name, *ins)}
        return tied | {rule.column for rule in self.rules}

    def note_near_miss(self, rule: str, holds: int, rows: int) -> None:
        self.notes.append(
            f"it nearly holds that {rule}: in {holds:,} of {rows:,} rows "
            f"({100 * holds // rows}%), which is too few for a rule"
        )

    def depends(self, name: str, on: str) -> bool:
        return name == on or any(self.depends(other, on) for other in self.inputs(name))

    def require(self, *names: str) -> None:
        """Treat the empty cells of these columns as errors, except where they are regular."""
        for name in names:
            if not self.profiles[name].regular_gaps:
                self.profiles[name].keys.pop("nullable", None)

    def drop(self, name: str, reason: str) -> None:
        del self.profiles[name]
        self.dropped[name] = reason
        self.rules = [rule for rule in self.rules if name not in (rule.column, *rule.inputs)]
