"""How a recipe declares a business: which of its tables hold events, and what controls them."""

import math
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Annotated, Literal, Self

from pydantic import Field, model_validator

from scrubgym.errors import suggest
from scrubgym.events.schema import HOUR
from scrubgym.recipes.dataset import Dataset
from scrubgym.recipes.document import Document
from scrubgym.recipes.spec import Label, Name, OneOrMore, Spec, SpecError, doc
from scrubgym.tables.rules.ruleset import Rules

FOLDER = Path(__file__).with_name("businesses")
MAX_LABELS = 6
MIN_EVENTS = 200
MAX_LABEL_VALUES = 60
MAX_CONTROLS = 8
MAX_GROUPS = 400

Positive = Annotated[float, Field(gt=0, lt=1e9)]
Weight = Annotated[float, Field(ge=0, lt=1e9)]


class AmountSpec(Spec):
    """What the data dictionary says of an amount. Each entry makes some incidents possible."""

    conversions: dict[Label, Positive] = doc(
        "Other units or currencies, and how many of each make one of this column's.", {}
    )
    taxes: dict[Label, Positive] = doc("The rates of taxes that the column leaves out.", {})
    charges: dict[Label, Positive] = doc("Fixed amounts that the column leaves out.", {})
    negative_for: dict[Label, Label] = doc(
        "A label and the value of it that makes the amount negative.", {}, max_length=1
    )


class ControlSpec(Spec):
    """Totals of the true events, as another system recorded them for each period."""

    about: str = doc("Who keeps it and how, for the data dictionary.", "")
    by: OneOrMore = doc("The labels that it groups by. `hour` is the hour of the day.", ())
    sum: str | None = doc("The amount that it adds up. Without one, it counts rows.")
    noise: float = doc("Its typical error at level 8, as a share.", 0.04, ge=0, le=0.5)
    missing: float = doc("The share of its totals missing from level 8.", 0.08, ge=0, le=0.5)


class EventsSpec(Spec):
    """One table of events. Its number columns are its amounts."""

    about: str = doc("What a row stands for, for the data dictionary.", "")
    time: str = Field(description="The date or datetime column.")
    labels: OneOrMore = Field(
        description="The columns that scopes and controls may name.",
        min_length=1,
        max_length=MAX_LABELS,
    )
    amounts: dict[str, AmountSpec] = doc("What the data dictionary says of each amount.", {})
    recorder: str | None = doc("The column for the device whose rows arrive in batches.")
    period: Literal["day", "week"] = doc("What controls total over.", "day")
    weekdays: tuple[Weight, ...] = doc("How busy each day is, from Monday.", (1,) * 7)
    hours: tuple[Weight, ...] = doc("How busy each hour is, from midnight.", (1,) * 24)
    controls: dict[Name, ControlSpec] = Field(min_length=1, max_length=MAX_CONTROLS)

    @model_validator(mode="after")
    def _check_weights(self) -> Self:
        for key, weights, size in (("weekdays", self.weekdays, 7), ("hours", self.hours, 24)):
            if len(weights) != size or not any(weights):
                raise SpecError(f"give {size} weights, of which some are above 0.", key)
        return self

    def amount_names(self, rules: Rules) -> list[str]:
        others = (*self.labels, self.recorder, *rules.key)
        return [c.name for c in rules.columns if c.is_number and c.name not in others]

    def check(self, rules: Rules) -> None:
        dates = [column.name for column in rules.columns if column.is_date]
        amounts = self.amount_names(rules)
        _require("date column", [self.time], dates, "time")
        _require("column", self.labels, rules.by_name.keys() - {self.time}, "labels")
        _require("column", filter(None, [self.recorder]), rules.by_name, "recorder")
        _require("amount", self.amounts, amounts, "amounts")
        if len(set(self.labels)) < len(self.labels):
            raise SpecError("name each label once.", "labels")
        for name, amount in self.amounts.items():
            _require("label", amount.negative_for, self.labels, "amounts", name, "negative_for")
        hour = [HOUR] if rules[self.time].type == "datetime" and HOUR not in rules.by_name else []
        for name, control in self.controls.items():
            _require("label", control.by, [*self.labels, *hour], "controls", name, "by")
            _require("amount", filter(None, [control.sum]), amounts, "controls", name, "sum")
            sizes = (len(rules[n].labels or "1") if n in self.labels else 24 for n in control.by)
            if math.prod(sizes) > MAX_GROUPS:
                raise SpecError(f"it has more than {MAX_GROUPS} groups.", "controls", name, "by")


def check_events(events: Mapping[str, EventsSpec], dataset: Dataset) -> None:
    _require("table", events, dataset.tables, "events")
    names = [name for spec in events.values() for name in spec.controls]
    for table, spec in events.items():
        if twice := [name for name in spec.controls if names.count(name) > 1]:
            raise SpecError(f"two controls are called {twice[0]!r}.", "events", table, "controls")
        try:
            spec.check(dataset.rules[table])
        except SpecError as error:
            raise SpecError(str(error), "events", table, *error.path) from None


def _require(what: str, names: Iterable[str], choices: Iterable[str], *path: str) -> None:
    known = sorted(choices)
    for name in names:
        if name not in known:
            raise SpecError(f"there is no {what} {name!r}. {suggest(name, known)}", *path)


@dataclass(frozen=True)
class Business:
    about: str
    dataset: Dataset
    events: Mapping[str, EventsSpec]


class BusinessFile(Dataset):
    """A built-in business."""

    about: str
    events: dict[str, EventsSpec]

    @model_validator(mode="after")
    def _check_events(self) -> Self:
        check_events(self.events, self)
        return self


def business_names() -> tuple[str, ...]:
    return tuple(sorted(path.stem for path in FOLDER.glob("*.yaml")))


@cache
def load_business(name: str) -> Business:
    file = Document.read(FOLDER / f"{name}.yaml").validated(BusinessFile)
    return Business(file.about, file, file.events)
