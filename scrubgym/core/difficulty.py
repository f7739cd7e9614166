"""The names of difficulties that a recipe or a `reset` may use, and the difficulty of a level."""

from typing import Annotated, Any

from pydantic import BeforeValidator, WithJsonSchema

from scrubgym.core.bundle import DIFFICULTIES, Difficulty
from scrubgym.errors import suggest


def difficulty_at(level: int) -> Difficulty:
    return "easy" if level <= 2 else "medium" if level <= 5 else "hard"


def _difficulty(name: Any) -> Difficulty:
    if not isinstance(name, str) or name not in DIFFICULTIES:
        raise ValueError(f"{name!r} is not a difficulty. {suggest(name, DIFFICULTIES)}")
    return DIFFICULTIES[name]


AnyDifficulty = Annotated[
    Difficulty, BeforeValidator(_difficulty), WithJsonSchema({"enum": list(DIFFICULTIES)})
]
