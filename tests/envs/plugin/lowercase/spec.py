"""The keys of a recipe's entry."""

from typing import Literal

from pydantic import Field

from scrubgym.plugins import TaskSpec


class LowercaseSpec(TaskSpec):
    env: Literal["lowercase"]
    words: int = Field(8, ge=4, description="How many words a task has.")


SPEC = LowercaseSpec
