"""A server's settings, from arguments and from `SCRUBGYM_*` environment variables."""

import os
from typing import Any, Self

from pydantic import Field, ValidationError, model_validator
from pydantic_settings import BaseSettings, SettingsConfigDict

from scrubgym.core.environment import ActionSet, RewardKind
from scrubgym.errors import ScrubgymError
from scrubgym.sandbox.code import SandboxKind

BACKLOG = 4096
"""How many connections may wait to be accepted."""
_PREFIX = "SCRUBGYM_"


class ServerSettings(BaseSettings):
    """`scrubgym.serve` says what each one means."""

    model_config = SettingsConfigDict(env_prefix=_PREFIX, frozen=True, allow_inf_nan=False)

    env: str | None = None
    recipe: str | None = None
    corpus: str | None = None
    split: str | None = None
    sealed: bool = False
    benchmark: bool = False
    hide_breaches: bool = False
    allow_origins: str = ""
    reward: RewardKind = "progress"
    actions: ActionSet = "default"
    sandbox: SandboxKind = "bubblewrap"
    token: str | None = Field(None, min_length=1, repr=False)
    require_session: bool = False
    max_sessions: int = Field(512, ge=1)
    idle_timeout: float = Field(1800, gt=0)
    ping_timeout: float = Field(600, gt=0)
    workers: int | None = Field(None, ge=1)
    processes: int = Field(1, ge=1, le=128)

    @property
    def origins(self) -> frozenset[str]:
        return frozenset(
            each.rstrip("/").lower() for each in self.allow_origins.replace(",", " ").split()
        )

    @model_validator(mode="before")
    @classmethod
    def _without_empty_values(cls, values: dict[str, Any]) -> dict[str, Any]:
        """An empty value counts as unset. An empty token is refused, or anyone could connect."""
        return {name: value for name, value in values.items() if value != "" or name == "token"}

    @classmethod
    def of(cls, **given: Any) -> Self:
        """A setting that is not given, or is None, comes from its variable, if that is set."""
        given = {name: value for name, value in given.items() if value is not None}
        try:
            settings = cls(**given)
        except ValidationError as error:
            first = error.errors()[0]
            name = str(first["loc"][0])
            culprit = f"--{name.replace('_', '-')}" if name in given else _PREFIX + name.upper()
            raise ScrubgymError(f"Bad {culprit}: {first['msg']}.") from None
        if settings.recipe is not None and settings.corpus is not None:
            raise ScrubgymError("Give a recipe or a corpus, not both.")
        if settings.processes > 1 and os.name != "posix":
            raise ScrubgymError("Serving from several processes needs Unix.")
        if settings.processes > 1 and settings.benchmark:
            raise ScrubgymError(
                "A benchmark keeps its record of served tasks in one process, so --benchmark "
                "cannot be used with --processes."
            )
        if settings.benchmark:
            return settings.model_copy(update={"sealed": True, "require_session": True})
        return settings
