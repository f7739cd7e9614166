"""One task of any family. Its data is held as files, which only its own family parses."""

import hashlib
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any, Literal

from scrubgym.core.ledger import Ledger

Difficulty = Literal["easy", "medium", "hard"]

DIFFICULTIES: Mapping[str, Difficulty] = {
    "easy": "easy",
    "beginner": "easy",
    "medium": "medium",
    "intermediate": "medium",
    "hard": "hard",
    "advanced": "hard",
}
STEP_BUDGETS: Mapping[Difficulty, int] = {"easy": 20, "medium": 30, "hard": 40}

Files = Mapping[str, bytes]


@dataclass(frozen=True)
class TaskHeader:
    """The fields that identify a task and locate it in a corpus."""

    id: str
    env: str
    name: str
    difficulty: Difficulty
    split: str
    level: int | None = field(default=None, kw_only=True)


@dataclass(frozen=True)
class Seed:
    """Clean data and every rule that it satisfies."""

    rules: str
    """The rules as JSON, in a structure that the family defines."""
    files: Files

    @property
    def fingerprint(self) -> str:
        """A hash of the files' lines that does not depend on their order."""
        digest = hashlib.sha256()
        for name in sorted(self.files):
            digest.update(b"\n".join(sorted(self.files[name].splitlines())))
        return digest.hexdigest()


@dataclass(frozen=True)
class Task(TaskHeader):
    """The public half of a bundle: all that an agent may see."""

    brief: str
    rules: str
    """The rules that the brief states, as JSON in a structure that the family defines."""
    files: Files
    """The dirty input and its context, by the names that `unpack` gives them."""
    max_steps: int
    certified: bool = True
    """False for a task with real errors, which is not proven solvable from the public half."""


@dataclass(frozen=True)
class Expectation:
    """One Great Expectations expectation, as it appears in a suite's JSON."""

    type: str
    kwargs: Mapping[str, Any]
    description: str


@dataclass(frozen=True)
class Private:
    """The private half of a bundle."""

    rules: str
    """Every rule, including those that the brief does not state."""
    files: Files
    """The answer, and any hidden data."""
    ledger: Ledger
    suite: tuple[Expectation, ...]
    reference_steps: int = 0
    """The steps that the reference solver took, not counting inspections."""


@dataclass(frozen=True)
class Bundle:
    """One task: its public half, and its private half if that is available."""

    task: Task
    private: Private | None
    """None if only the public half is available. Such a task can be played but not scored."""
