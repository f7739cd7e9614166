"""Unlimited data-cleaning tasks for AI agents: proven solvable, graded against a hidden answer.

The names here, and those in `scrubgym.plugins`, `scrubgym.trainers.trl` and
`scrubgym.trainers.inspect_ai`, are the whole public interface.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from scrubgym.agents.llm.settings import LLM
    from scrubgym.api.calibrating import calibrate
    from scrubgym.api.cleaning import clean
    from scrubgym.api.corpora import audit, build, unpack, verify
    from scrubgym.api.drafting import draft
    from scrubgym.api.exporting import export
    from scrubgym.api.grading import demo, grade, leaderboard, score
    from scrubgym.api.projects import dagster_definitions, init, ui
    from scrubgym.api.running import run
    from scrubgym.api.serving import serve
    from scrubgym.core.curriculum import Curriculum
    from scrubgym.errors import ScrubgymError
    from scrubgym.generation.contents import contents
    from scrubgym.generation.make import make
    from scrubgym.pipeline.programs import Command
    from scrubgym.sandbox.code import Limits, Sandbox

__all__ = [
    "LLM",
    "Command",
    "Curriculum",
    "Limits",
    "Sandbox",
    "ScrubgymError",
    "audit",
    "build",
    "calibrate",
    "clean",
    "contents",
    "dagster_definitions",
    "demo",
    "draft",
    "export",
    "grade",
    "init",
    "leaderboard",
    "make",
    "run",
    "score",
    "serve",
    "ui",
    "unpack",
    "verify",
]

_HOMES = {
    "LLM": "agents.llm.settings",
    "Command": "pipeline.programs",
    "Curriculum": "core.curriculum",
    "Limits": "sandbox.code",
    "Sandbox": "sandbox.code",
    "ScrubgymError": "errors",
    "audit": "api.corpora",
    "build": "api.corpora",
    "calibrate": "api.calibrating",
    "clean": "api.cleaning",
    "contents": "generation.contents",
    "dagster_definitions": "api.projects",
    "demo": "api.grading",
    "draft": "api.drafting",
    "export": "api.exporting",
    "grade": "api.grading",
    "init": "api.projects",
    "leaderboard": "api.grading",
    "make": "generation.make",
    "run": "api.running",
    "score": "api.grading",
    "serve": "api.serving",
    "ui": "api.projects",
    "unpack": "api.corpora",
    "verify": "api.corpora",
}


def __getattr__(name: str) -> Any:
    """Nothing is imported until it is used, so that an RL worker starts quickly."""
    if name not in __all__:
        raise AttributeError(f"module 'scrubgym' has no attribute {name!r}")
    return getattr(import_module(f"scrubgym.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return __all__
