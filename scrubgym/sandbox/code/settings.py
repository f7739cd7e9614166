"""Which sandbox runs code, and what it may reach."""

import os
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Literal, cast, get_args

from scrubgym.core.agent import Refused
from scrubgym.errors import ScrubgymError, suggest
from scrubgym.sandbox.code.limits import Limits

SandboxKind = Literal["bubblewrap", "none"]


class SandboxError(Refused):
    """The sandbox cannot start. This is never the fault of the code that it was to run."""


def _default_kind() -> SandboxKind:
    return cast(SandboxKind, os.environ.get("SCRUBGYM_SANDBOX", "").strip() or "bubblewrap")


@dataclass(frozen=True)
class Sandbox:
    """Where an agent's code runs, and under which limits.

    `kind` defaults to `$SCRUBGYM_SANDBOX`, or else to `bubblewrap`. The kind `none` keeps the
    limits but isolates nothing, so it is only for use inside a container.
    """

    kind: SandboxKind = field(default_factory=_default_kind)
    limits: Limits = field(default_factory=Limits)
    read_only: Sequence[str | Path] = ()
    """Files and folders of this machine that the code may read, at the same paths."""
    network: bool = False
    variables: Sequence[str] = ()
    """The names of the caller's environment variables that the code is given."""

    def __post_init__(self) -> None:
        if self.kind not in get_args(SandboxKind):
            hint = suggest(self.kind, get_args(SandboxKind))
            raise ScrubgymError(f"There is no sandbox {self.kind!r}. {hint}")
        for name in ("read_only", "variables"):
            if isinstance(getattr(self, name), str | Path):
                raise ScrubgymError(f"The sandbox's `{name}` must be a list.")
        paths = tuple(Path(os.path.abspath(path)) for path in self.read_only)  # noqa: PTH100
        if missing := [path for path in paths if not path.exists()]:
            raise ScrubgymError(f"The sandbox cannot be given {missing[0]}, which does not exist.")
        if unset := [name for name in self.variables if name not in os.environ]:
            raise ScrubgymError(f"The sandbox cannot be given ${unset[0]}, which is not set.")
        object.__setattr__(self, "read_only", paths)
        object.__setattr__(self, "variables", tuple(self.variables))

    def check_hides(self, corpus: Path) -> None:
        """Raise ScrubgymError if a read-only path holds this corpus, or is a part of it."""
        for given in self.read_only:
            path, hidden = Path(given).resolve(), corpus.resolve()
            if hidden.is_relative_to(path) or path.is_relative_to(hidden):
                raise ScrubgymError(
                    f"The sandbox cannot be given {given}, since it would show the corpus {corpus}."
                )


def as_sandbox(given: Sandbox | str | None) -> Sandbox:
    """Return the sandbox that a user's argument names. None gives the default one."""
    if isinstance(given, Sandbox):
        return given
    return Sandbox() if given is None else Sandbox(cast(SandboxKind, given))
