"""One task of any family. Its data travels as files, which only its own family opens."""

import hashlib
from collections.abc import Mapping
from dataclasses import dataclass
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
    """What names a task and places it in a corpus."""

    id: str
    env: str
    name: str
    difficulty: Difficulty
    split: str


@dataclass(frozen=True)
class Seed:
    """Clean data and every rule that it satisfies."""

    rules: str
    """JSON, in the family's own shape."""
    files: Files

    @property
    def fingerprint(self) -> str:
        """The same for the same lines in any order."""
        digest = hashlib.sha256()
        for name in sorted(self.files):
            digest.update(b"\n".join(sorted(self.files[name].splitlines())))
        return digest.hexdigest()


@dataclass(frozen=True)
class Task(TaskHeader):
    """The public half of a bundle: all that an agent may see."""

    brief: str
    rules: str
    """The rules that the brief states, as JSON in the family's own shape."""
    files: Files
    """The dirty input and its context, by the names that `unpack` gives them."""
    max_steps: int
    certified: bool = True
    """False for real dirt, which nobody has shown to be solvable from the public half."""


@dataclass(frozen=True)
class Expectation:
    """One Great Expectations expectation, as it stands in a suite's JSON."""

    type: str
    kwargs: Mapping[str, Any]
    description: str


@dataclass(frozen=True)
class Private:
    """The private half of a bundle."""

    rules: str
    """Every rule, stated or not."""
    files: Files
    """The answer, and any hidden data."""
    ledger: Ledger
    suite: tuple[Expectation, ...]
    reference_steps: int = 0
    """The steps that the reference solver took, not counting inspections."""


@dataclass(frozen=True)
class Bundle:
    task: Task
    private: Private | None
    """None where only the public half is at hand. Such a task can be played but not scored."""
