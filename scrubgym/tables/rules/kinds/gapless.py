"""A series with no gaps, such as line numbers or daily readings."""

from dataclasses import dataclass

import numpy as np
from pydantic import Field

from scrubgym.tables.arithmetic import Floats
from scrubgym.tables.columns import Column
from scrubgym.tables.rules.base import Rule
from scrubgym.tables.rules.declaration import Schema
from scrubgym.tables.rules.groups import down_the_rows
from scrubgym.tables.rules.series import SeriesDeclaration, SteppingRule
from scrubgym.tables.table import Table

_UNITS = {"int": None, "date": "day", "datetime": "second"}


class GaplessDeclaration(SeriesDeclaration):
    start: str | None = Field(None, description="The first value of each group.")
    step: int = Field(1, ge=1, le=10**9, description="In days for dates, and seconds for times.")

    def declare(self, column: Column, schema: Schema) -> tuple[Rule, Column]:
        self.refuse_fill_policy(column)
        if column.type not in _UNITS:
            raise ValueError(f"{column.name!r} is not an int, date or datetime column.")
        if self.start is None and schema.is_drawn:
            raise ValueError("give `start`, so that values can be drawn.")
        if self.start is not None and not column.admits(self.start):
            raise ValueError(f"`start` must be valid in the column: {column.describe_values()}.")
        unit = _UNITS[column.type]
        return Gapless(column.name, self.step, unit, within=self.within, start=self.start), column


@dataclass(frozen=True)
class Gapless(SteppingRule):
    """Each value is a fixed step above the one before it. `start` is a group's first value."""

    kind = "gapless"
    declaration = GaplessDeclaration

    step: int = 1
    unit: str | None = None

    def describe(self) -> str:
        start = f" starts at {self.start} and" if self.start else ""
        step = f"{self.step} {self.unit}{'s' * (self.step > 1)}" if self.unit else self.step
        return f"{down_the_rows(self.within)}, `{self.column}`{start} rises by {step} each time"

    def steps(self, table: Table) -> Floats:
        return np.full(len(table), float(self.step))

    def origin(self, column: Column) -> float:
        return super().origin(column) - self.step
