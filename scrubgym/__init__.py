"""Unlimited data-cleaning tasks for AI agents: proven solvable, graded against a hidden answer.

The names here, and those in `scrubgym.plugins`, are the whole public interface.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from scrubgym.api import (
        audit,
        build,
        dagster_definitions,
        demo,
        draft,
        export,
        grade,
        init,
        run,
        ui,
        unpack,
        verify,
    )
    from scrubgym.errors import ScrubgymError
    from scrubgym.factory.contents import contents
    from scrubgym.factory.make import make

__all__ = [
    "ScrubgymError",
    "audit",
    "build",
    "contents",
    "dagster_definitions",
    "demo",
    "draft",
    "export",
    "grade",
    "init",
    "make",
    "run",
    "ui",
    "unpack",
    "verify",
]

_HOMES = {"ScrubgymError": "errors", "contents": "factory.contents", "make": "factory.make"}


def __getattr__(name: str) -> Any:
    """Nothing is imported until it is used, so that an RL worker starts quickly."""
    if name not in __all__:
        raise AttributeError(f"module 'scrubgym' has no attribute {name!r}")
    return getattr(import_module(f"scrubgym.{_HOMES.get(name, 'api')}"), name)


def __dir__() -> list[str]:
    return __all__
