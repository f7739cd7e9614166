"""The public description of an export: its tables of events, their columns and their controls."""

import json
from collections.abc import Mapping
from dataclasses import asdict, dataclass, field
from functools import cached_property
from typing import Any

import numpy as np

from scrubgym.tables.expressions import Expression

HOUR = "hour"
"""A control may group by this, the hour of the day, as it would by a label."""
SECONDS_IN_HOUR = 3_600
SECONDS_IN_DAY = 86_400


@dataclass(frozen=True)
class Master:
    """Says where a master table holds the value of an event's column."""

    table: str
    of: str
    """The event's column that refers to the master table."""
    key: str
    column: str
    since: str | None = None
    """The master's date column, where it keeps a row for each version."""


@dataclass(frozen=True)
class Label:
    name: str
    values: tuple[str, ...]
    """An event's code is its value's position here. An empty cell is the value ''."""
    master: Master | None = None


@dataclass(frozen=True)
class Amount:
    name: str
    decimals: int
    min: float | None = None
    max: float | None = None
    money: bool = False
    formula: str | None = None
    master: Master | None = None
    conversions: Mapping[str, float] = field(default_factory=dict)
    """Other units or currencies, and how many of each make one of this column's."""
    taxes: Mapping[str, float] = field(default_factory=dict)
    """The rates of taxes that this column leaves out."""
    charges: Mapping[str, float] = field(default_factory=dict)
    """Fixed amounts that this column leaves out, such as a deposit or a pallet's weight."""
    negative_for: Mapping[str, str] = field(default_factory=dict)
    """A label and the value of it for which this amount is negative."""

    @cached_property
    def expression(self) -> Expression | None:
        return Expression(self.formula) if self.formula else None

    @property
    def operands(self) -> tuple[str, ...]:
        return tuple(self.expression.kinds) if self.expression else ()

    @property
    def is_count(self) -> bool:
        return self.decimals == 0 and not self.money


@dataclass(frozen=True)
class Control:
    """Totals of the true events for each period and group, as another system recorded them."""

    name: str
    about: str
    by: tuple[str, ...]
    sum: str | None
    """The amount that it adds up. With None, it counts rows."""
    noise: float
    """The standard deviation of a total's error, as a share of its group's mean total."""

    @property
    def measure(self) -> str:
        return self.sum or "rows"


@dataclass(frozen=True)
class EventSchema:
    """One table of events."""

    name: str
    about: str
    header: tuple[str, ...]
    id: str
    time: str
    has_clock: bool
    start: str
    periods: int
    period_days: int
    labels: tuple[Label, ...]
    amounts: tuple[Amount, ...]
    """A derived amount comes after those in its formula."""
    controls: tuple[Control, ...]
    recorder: str | None = None
    """The column that names the device or account whose rows arrive together, such as a till."""
    recorder_labels: tuple[str, ...] = ()
    """The labels that never vary for one recorder."""
    bounds_in_scopes: bool = False
    """Whether an incident may hit only the rows on one side of an amount or an hour."""

    @cached_property
    def inputs(self) -> tuple[Amount, ...]:
        """The amounts that are not derived."""
        return tuple(amount for amount in self.amounts if amount.formula is None)

    @cached_property
    def label(self) -> Mapping[str, Label]:
        """The labels, by name."""
        return {label.name: label for label in self.labels}

    @cached_property
    def amount(self) -> Mapping[str, Amount]:
        """The amounts, by name."""
        return {amount.name: amount for amount in self.amounts}

    @cached_property
    def content(self) -> tuple[str, ...]:
        """Every column but the id."""
        return tuple(name for name in self.header if name != self.id)

    @cached_property
    def start_seconds(self) -> int:
        """When the first period begins, in seconds since 1970."""
        return int(np.datetime64(self.start, "s").astype(np.int64))

    @property
    def period_name(self) -> str:
        """`day` or `week`."""
        return "day" if self.period_days == 1 else "week"

    def date_of(self, period: int) -> str:
        """The first day of a period."""
        return str(np.datetime64(self.start, "D") + period * self.period_days)


@dataclass(frozen=True)
class Schema:
    tables: tuple[EventSchema, ...]
    controls_may_be_wrong: bool = False
    plugins: tuple[str, ...] = ()
    """The kinds of incident from other packages that the recipe added to the catalogue."""

    def to_json(self) -> str:
        return json.dumps(asdict(self), ensure_ascii=False)

    @classmethod
    def from_json(cls, text: str | bytes) -> "Schema":
        data = json.loads(text)
        tables = tuple(
            _built(
                EventSchema,
                table,
                labels=tuple(_column(Label, label) for label in table["labels"]),
                amounts=tuple(_column(Amount, amount) for amount in table["amounts"]),
                controls=tuple(_built(Control, control) for control in table["controls"]),
            )
            for table in data["tables"]
        )
        schema: Schema = _built(cls, data, tables=tables)
        return schema


def _column(kind: type, data: Mapping[str, Any]) -> Any:
    return _built(kind, data, master=data["master"] and Master(**data["master"]))


def _built(kind: type, data: Mapping[str, Any], **parts: Any) -> Any:
    fields = {key: tuple(v) if isinstance(v, list) else v for key, v in data.items()}
    return kind(**fields | parts)
