"""The files of a SQLite task, and its goal, which is what `rules` holds in this family."""

from functools import lru_cache
from typing import Annotated, Literal

from pydantic import Field, TypeAdapter

from scrubgym.envs.sqlite.goals.cleaning import Cleaning
from scrubgym.envs.sqlite.goals.normalization import Normalization
from scrubgym.envs.sqlite.goals.reconciliation import Reconciliation

INPUT, ANSWER = "input.sqlite", "answer.sqlite"

Goal = Cleaning | Normalization | Reconciliation
Trial = Literal["visible", "hidden"]
"""The two sets of rows that a view is run on."""

_GOALS: TypeAdapter[Goal] = TypeAdapter(Annotated[Goal, Field(discriminator="goal")])


@lru_cache(maxsize=16)
def goal_in(rules: str) -> Goal:
    return _GOALS.validate_json(rules)


def hidden_file(table: str) -> str:
    return f"hidden/{table}.csv"


def report_file(trial: Trial, *, plain: bool = False) -> str:
    """Return a report's file name. The plain one has no business rules, and is the baseline."""
    return f"reports/{trial}{'-plain' * plain}.csv"
