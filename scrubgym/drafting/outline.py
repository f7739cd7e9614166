"""One table of a draft, while its rules are being found."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import Literal

from scrubgym.drafting.formats import DateOrder, DecimalMark
from scrubgym.drafting.text import SpecKeys
from scrubgym.tables.files.base import StoredTable
from scrubgym.tables.files.options import DETECT, FileOptions
from scrubgym.tables.table import Cells

Purpose = Literal["tasks", "pair", "cleaning"]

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

    @property
    def type(self) -> str:
        return str(self.keys["type"])

    @property
    def is_filled(self) -> bool:
        """Whether so few cells are empty that they are errors if the column is in a relation."""
        return bool(self.keys.get("nullable", 0) <= _FEW_EMPTY)

    @property
    def spelling(self) -> SpecKeys:
        return {k: v for k, v in self.keys.items() if k in ("written_as", "unit", "fake")}


@dataclass
class Outline:
    name: str
    path: Path
    source_table: str | None
    stored: StoredTable
    in_database: bool = False
    profiles: dict[str, Profile] = field(default_factory=dict)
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

    def inputs(self, name: str) -> list[str]:
        keys = self.profiles[name].keys
        single = [keys[key] for key in ("of", "after") if key in keys]
        return [*single, *keys.get("sum", ()), *keys.get("product", ())]

    @property
    def related(self) -> set[str]:
        """The columns that a rule ties to another."""
        return {n for name in self.profiles if (ins := self.inputs(name)) for n in (name, *ins)}

    def note_near_miss(self, rule: str, holds: int, rows: int) -> None:
        self.notes.append(
            f"it nearly holds that {rule}: in {holds:,} of {rows:,} rows "
            f"({100 * holds // rows}%), which is too few for a rule"
        )

    def depends(self, name: str, on: str) -> bool:
        return name == on or any(self.depends(other, on) for other in self.inputs(name))

    def require(self, *names: str) -> None:
        for name in names:
            self.profiles[name].keys.pop("nullable", None)

    def drop(self, name: str, reason: str) -> None:
        del self.profiles[name]
        self.dropped[name] = reason
