"""A recipe's entry for warehouse tasks."""

from dataclasses import replace
from pathlib import Path
from typing import Annotated, Literal, Self

from pydantic import AfterValidator, model_validator

from scrubgym.core.limits import MAX_LEVEL, MAX_ROWS
from scrubgym.envs.warehouse import business
from scrubgym.envs.warehouse.business import (
    MIN_EVENTS,
    Business,
    EventsSpec,
    business_names,
    load_business,
)
from scrubgym.envs.warehouse.catalogue import incident_kinds
from scrubgym.envs.warehouse.levels import Level, level_of
from scrubgym.envs.warehouse.task import Goal
from scrubgym.errors import suggest
from scrubgym.recipes.dataset import Dataset
from scrubgym.recipes.spec import OneOrMore, SpecError, doc
from scrubgym.recipes.tasks import TaskSpec, refuse_pair

VISIBLE_EXPORTS = ("examples/1/", "examples/2/")
HIDDEN_EXPORTS = ("hidden/1/", "hidden/2/")


def _businesses(names: tuple[str, ...]) -> tuple[str, ...]:
    if names == ("all",):
        return business_names()
    for name in names:
        if name not in business_names():
            raise ValueError(f"there is no business {name!r}. {suggest(name, business_names())}")
    return names


def _kinds(names: tuple[str, ...]) -> tuple[str, ...]:
    for name in names:
        if name not in incident_kinds():
            raise ValueError(f"there is no incident {name!r}. {suggest(name, incident_kinds())}")
    return names


class WarehouseSpec(TaskSpec):
    """Tables of events that disagree with their controls."""

    env: Literal["warehouse"]
    goal: Goal = doc("Hand in the corrected tables, or a program.", "repair_warehouse")
    level: int = doc("How hard the task is, from 1.", 3, ge=1, le=MAX_LEVEL)
    rows: int | None = doc(
        "The rows of the main table. By default, the level's.", ge=MIN_EVENTS, le=MAX_ROWS
    )
    businesses: Annotated[OneOrMore, AfterValidator(_businesses)] = doc(
        "Built-in businesses, or `all`, instead of `events`. Each task draws one.", ()
    )
    about: str = doc("What the business is, for the brief. It goes with `events`.", "a business")
    events: dict[str, EventsSpec] = doc("The recipe's tables that hold events.", {})
    kinds: Annotated[OneOrMore, AfterValidator(_kinds)] = doc(
        "The incidents that may be drawn. By default, all.", ()
    )

    @model_validator(mode="after")
    def _check_business(self) -> Self:
        if bool(self.businesses) == bool(self.events):
            raise SpecError("give either `businesses` or `events`.")
        if self.expectations and self.goal == "write_cleaner":
            raise SpecError("these apply to tables, and this task takes a program.", "expectations")
        return self

    def check(self, dataset: Dataset) -> None:
        business.check_events(self.events, dataset)
        for name in self.events:
            refuse_pair(name, (), dataset)

    def choices(self, dataset: Dataset) -> list[Business]:
        own = [Business(self.about, dataset, self.events)] if self.events else []
        return own or list(map(load_business, self.businesses))

    @property
    def shape(self) -> Level:
        """What the level asks for, at this entry's size."""
        level = level_of(self.level)
        return replace(level, rows=self.rows or level.rows)

    @property
    def folders(self) -> tuple[str, ...]:
        """Of the task's exports."""
        return (*VISIBLE_EXPORTS, *HIDDEN_EXPORTS) if self.goal == "write_cleaner" else ("",)

    @property
    def top_level(self) -> int:
        return MAX_LEVEL

    @property
    def step_budget(self) -> int:
        return self.max_steps or self.shape.steps

    @property
    def shard_rows(self) -> int:
        return self.shape.rows * len(self.folders)

    @property
    def files(self) -> tuple[Path, ...]:
        return tuple(business.FOLDER / f"{name}.yaml" for name in self.businesses)


SPEC = WarehouseSpec
