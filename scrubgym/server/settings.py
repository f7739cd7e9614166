"""What a server is told at its start."""

import os
from typing import Any, Self

from pydantic import BaseModel, ConfigDict, Field, ValidationError

from scrubgym.core.environment import RewardKind
from scrubgym.errors import ScrubgymError


class ServerSettings(BaseModel):
    """`scrubgym.serve` says what each one means."""

    model_config = ConfigDict(extra="forbid", frozen=True, allow_inf_nan=False)

    env: str | None = None
    recipe: str | None = None
    corpus: str | None = None
    split: str | None = None
    sealed: bool = False
    reward: RewardKind = "progress"
    token: str | None = Field(None, min_length=1, repr=False)
    require_session: bool = False
    max_sessions: int = Field(512, ge=1)
    idle_timeout: float = Field(1800, gt=0)
    ping_timeout: float = Field(600, gt=0)
    workers: int | None = Field(None, ge=1)

    @classmethod
    def of(cls, **given: Any) -> Self:
        """A setting that is not given, or is None, comes from its variable, if that is set."""
        given = {name: value for name, value in given.items() if value is not None}
        found = {
            n: os.environ[_variable(n)] for n in cls.model_fields if _variable(n) in os.environ
        }
        # An empty variable counts as unset, but a token that came out empty must not open the door.
        found = {name: value for name, value in found.items() if value or name == "token"}
        try:
            settings = cls.model_validate(found | given)
        except ValidationError as error:
            first = error.errors()[0]
            name = str(first["loc"][0])
            culprit = f"--{name.replace('_', '-')}" if name in given else _variable(name)
            raise ScrubgymError(f"Bad {culprit}: {first['msg']}.") from None
        if settings.recipe is not None and settings.corpus is not None:
            raise ScrubgymError("Give a recipe or a corpus, not both.")
        return settings


def _variable(name: str) -> str:
    return f"SCRUBGYM_{name.upper()}"
