"""What a recipe's `tasks` entries have in common, whatever their family."""

import json
from collections.abc import Sequence
from typing import Annotated, Any, Self

from pydantic import AfterValidator, Field, model_validator

from scrubgym.core.bundle import STEP_BUDGETS, Difficulty, Expectation
from scrubgym.core.difficulty import AnyDifficulty, difficulty_at
from scrubgym.core.limits import MAX_LEVEL, MAX_STEPS
from scrubgym.errors import suggest
from scrubgym.recipes.dataset import Dataset
from scrubgym.recipes.domains import domain_names, load_domain
from scrubgym.recipes.spec import Name, OneOrMore, Spec, SpecError, doc

MAX_TASKS = 10_000_000


def _domains(names: tuple[str, ...]) -> tuple[str, ...]:
    if names == ("all",):
        return domain_names()
    for name in names:
        if name not in domain_names():
            raise ValueError(f"there is no domain {name!r}. {suggest(name, domain_names())}")
    return names


Domains = Annotated[OneOrMore, AfterValidator(_domains)]

# Arguments that are text even where they look like a number.
_TEXT_ARGUMENTS = ("column", "regex", "like_pattern", "strftime_format")


class ExpectationSpec(Spec):
    """A Great Expectations expectation that outputs must also meet in order to pass."""

    type: str = Field(description="Such as expect_column_mean_to_be_between.")
    kwargs: dict[str, Any] = doc("Its arguments.", {})

    def expectation(self, *, on_text: bool) -> Expectation:
        """Convert to an expectation.

        `on_text` keeps a `value_set` as text, so `NO` and `007` stay labels.
        """
        as_text = (*_TEXT_ARGUMENTS, *(("value_set",) if on_text else ()))
        kwargs = {
            key: value if key.startswith(as_text) else _typed(value)
            for key, value in self.kwargs.items()
        }
        subject = f" on `{kwargs['column']}`" if "column" in kwargs else ""
        return Expectation(self.type, kwargs, self.type + subject)


def _typed(value: Any) -> Any:
    if isinstance(value, list):
        return list(map(_typed, value))
    if isinstance(value, dict):
        return {key: _typed(item) for key, item in value.items()}
    if value in ("true", "false", "null"):
        return json.loads(value)
    for number in (int, float):
        try:
            return number(value)
        except ValueError:
            continue
    return value


class TaskSpec(Spec):
    """One entry of a recipe's `tasks`. A family adds its keys, and narrows `env` to its name."""

    name: Name
    env: str
    description: str = doc("One line, for `scrubgym list`.", "")
    aliases: OneOrMore = doc("Other names by which `reset` finds it.", ())
    difficulty: AnyDifficulty = doc("By default that of the `level`, or else medium.", "medium")
    level: int | None = doc("How hard the task is, from 1.", ge=1, le=MAX_LEVEL)
    count: int = doc("How many tasks `build` makes.", 20, ge=1, le=MAX_TASKS)
    max_steps: int | None = doc("By default 20, 30 or 40, by difficulty.", ge=1, le=MAX_STEPS)
    random_seed: int | None = doc("Makes these tasks the same in every build, and so guessable.")
    expectations: tuple[ExpectationSpec, ...] = ()

    @model_validator(mode="after")
    def _follow_level(self) -> Self:
        if self.level is None:
            return self
        if not self.top_level:
            raise SpecError(
                "this task has no levels: its faults are named or fixed, or its family has none.",
                "level",
            )
        if self.level > self.top_level:
            raise SpecError(f"this task's highest level is {self.top_level}.", "level")
        if "difficulty" not in self.model_fields_set:
            # It stays out of the keys that were given, so that `changed` derives it again.
            self.__dict__["difficulty"] = difficulty_at(self.level)
        return self

    @property
    def top_level(self) -> int:
        """The highest `level` that this entry takes, or 0 if it takes none."""
        return 0

    @property
    def drawn_difficulty(self) -> Difficulty:
        """The difficulty that steers the draw. Beside a `level`, `difficulty` is only a label."""
        return self.difficulty if self.level is None else difficulty_at(self.level)

    @property
    def step_budget(self) -> int:
        """The entry's `max_steps`, or else the default for its difficulty."""
        return self.max_steps or STEP_BUDGETS[self.drawn_difficulty]

    @property
    def is_single(self) -> bool:
        """Whether the entry makes only one task, whatever the count."""
        return False

    @property
    def shard_rows(self) -> int:
        """About how many rows one task has, where that should limit how many share a shard."""
        return 0

    def is_pair(self, dataset: Dataset) -> bool:
        """Whether the errors are real ones from a user's file. Such tasks are not certified."""
        return False

    def changed(self, **keys: Any) -> Self:
        """Return a validated copy with these keys changed.

        `model_copy` would skip validation and keep cached properties.
        """
        return self.model_validate(
            {key: getattr(self, key) for key in self.model_fields_set} | keys
        )

    def check(self, dataset: Dataset) -> None:
        """Raise `SpecError` where this entry does not agree with the recipe's tables."""


def subjects_of(
    table: str | None, domains: Sequence[str], dataset: Dataset
) -> list[tuple[Dataset, str]]:
    """The tables that a task can be about, each with the dataset that declares it."""
    if not domains:
        return [(dataset, table or next(iter(dataset.tables)))]
    return [(domain, domain.main_table) for domain in map(load_domain, domains)]


def refuse_pair(table: str | None, domains: Sequence[str], dataset: Dataset) -> None:
    for source, name in subjects_of(table, domains, dataset):
        if source.tables[name].dirty:
            raise SpecError(f"{name!r} has `dirty`, and such a pair makes tabular tasks only.")
